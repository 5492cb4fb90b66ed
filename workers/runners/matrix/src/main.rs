//! Runner of the `matrix` workload: what key management costs a room. See docs/matrix.md.

mod accounting;
mod attachment;
mod bench;
mod factors;
mod framing;
mod olm;
mod report;
mod room;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use pqlab_harness::{Bench, Case, Offer, Runner};

const WORKLOAD: &str = "matrix";

fn main() -> Result<()> {
    pqlab_harness::serve(&Matrix)
}

struct Matrix;

impl Runner for Matrix {
    fn name(&self) -> &'static str {
        WORKLOAD
    }

    fn build(&self) -> BTreeMap<String, String> {
        let mut build = pqlab_crypto::build();
        build.insert("vodozemac".into(), vodozemac::VERSION.into());
        build
    }

    fn offers(&self) -> Vec<Offer> {
        let levels = ["setup_kem", "ratchet_kem"].map(|name| (name, pqlab_crypto::kem::names()));
        vec![Offer { workload: WORKLOAD, levels: levels.into() }]
    }

    fn prepare(&self, case: &Case) -> Result<Box<dyn Bench>> {
        ensure!(case.workload == WORKLOAD, "this runner has no workload {}", case.workload);
        pqlab_crypto::random::reseed(case.round_seed);
        Ok(Box::new(bench::RoomBench::new(case.factors()?, case.round_seed)?))
    }
}
