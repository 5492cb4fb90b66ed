//! The messages that a worker and a runner exchange.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub(crate) const PROTOCOL: u32 = 1;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(crate) enum Request {
    Describe,
    Measure(Slice),
    Exchange { case: Case, step: String, given: Exchanged },
}

/// A request for some samples of one operation of one case.
#[derive(Debug, Deserialize)]
pub struct Slice {
    /// Repeated in the reply, so that no sample can be taken for another slice's.
    pub id: u64,
    pub case: Case,
    pub operation: String,
    pub warmup: usize,
    pub samples: usize,
    /// Different in every slice; the inputs of the samples derive from it.
    pub seed: u64,
    pub inspect: bool,
    /// No more slices of this case follow, so its memory can go.
    pub last: bool,
}

#[derive(Debug, Deserialize)]
pub struct Case {
    pub id: u64,
    pub workload: String,
    pub factors: Value,
    /// Shared by all cases of a round, for inputs that compared cases must have in common.
    pub round_seed: u64,
    /// A folder that lasts as long as the job, for slow set-up such as certificates.
    pub scratch: PathBuf,
}

impl Case {
    pub fn factors<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.factors).context("bad factors")
    }
}

/// What implementations hand one another in a cross-check. Bytes are in hexadecimal.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Exchanged {
    pub public_key: Option<String>,
    pub message: Option<String>,
    pub signature: Option<String>,
    pub valid: Option<bool>,
    pub ciphertext: Option<String>,
    pub secret: Option<String>,
}

/// Cases that a runner can measure: those of `workload` whose levels are all listed.
/// A factor that is not named may have any level.
#[derive(Debug, Serialize)]
pub struct Offer {
    pub workload: &'static str,
    pub levels: BTreeMap<&'static str, Vec<String>>,
}

/// How a case is implemented; stored with each of its results.
#[derive(Debug, Default, Serialize)]
pub struct Details {
    pub library: Option<String>,
    /// The library's own name for the code of this algorithm.
    pub implementation: Option<String>,
    /// `portable`, or the instruction set in use.
    pub code_path: Option<String>,
    pub known_answers: Option<String>,
    /// What a reader must know in order to quote the numbers.
    pub notes: Vec<String>,
}
