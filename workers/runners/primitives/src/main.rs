//! Runner of the `kem` and `signature` workloads.
//!
//! Each operation feeds the next: timed key generations supply the keys, and timed ciphertexts and
//! signatures are what is decapsulated and verified. So inputs vary, slow keys are made only once,
//! and the outputs of one operation are checked by the next.

mod kem;
mod ring;
mod signature;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use pqlab_crypto::{Algorithm, halves};
use pqlab_harness::{Bench, Case, Details, Metric, Offer, Recorder, Runner, timed_on_cpu};
use serde::Deserialize;

/// liboqs calls malloc inside every hash. On a heap that our own JSON and keys had fragmented,
/// ML-KEM ran 3% slower than in a bare loop, so the harness keeps a heap of its own.
#[global_allocator]
static HEAP: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> Result<()> {
    pqlab_harness::serve(&Primitives)
}

struct Primitives;

#[derive(Deserialize)]
struct Factors {
    algorithm: String,
    #[serde(default)]
    message_size: usize,
}

impl Runner for Primitives {
    fn name(&self) -> &'static str {
        "primitives"
    }

    fn build(&self) -> BTreeMap<String, String> {
        pqlab_crypto::build()
    }

    fn offers(&self) -> Vec<Offer> {
        [
            ("kem", pqlab_crypto::kem::names_with_pairs()),
            ("signature", pqlab_crypto::signature::names_with_pairs()),
        ]
        .map(|(workload, names)| Offer { workload, levels: [("algorithm", names)].into() })
        .into()
    }

    fn prepare(&self, case: &Case) -> Result<Box<dyn Bench>> {
        let Factors { algorithm, message_size } = case.factors()?;
        pqlab_crypto::random::reseed(case.round_seed);
        Ok(match case.workload.as_str() {
            "kem" => Box::new(kem::KemBench::new(pqlab_crypto::kem::by_name(&algorithm)?)),
            "signature" => {
                let scheme = pqlab_crypto::signature::by_name(&algorithm)?;
                Box::new(signature::SignatureBench::new(scheme, message_size))
            }
            other => bail!("this runner has no workload {other}"),
        })
    }
}

/// Times one call and, if it is a hybrid's, each half of it.
fn time<T>(out: &mut Recorder, metric: &'static str, operation: impl FnOnce() -> T) -> T {
    halves::take(); // those of an untimed call, perhaps another case's
    let (output, elapsed, absent) = timed_on_cpu(operation);
    out.time(metric, elapsed);
    if let Some(mut halves) = halves::take() {
        // The half that lost the CPU is all but surely the longer.
        let longer = (&mut halves.classical).max(&mut halves.post_quantum);
        *longer = longer.saturating_sub(absent);
        for (half, elapsed) in
            [("classical", halves.classical), ("post-quantum", halves.post_quantum)]
        {
            out.record(Metric::new(metric, "ns").part("half", half), elapsed.as_nanos() as f64);
        }
    }
    output
}

fn inspect(algorithm: &dyn Algorithm) -> Result<Details> {
    let origin = algorithm.origin();
    Ok(Details {
        library: Some(origin.library),
        implementation: origin.implementation,
        code_path: Some(origin.code_path),
        known_answers: Some(algorithm.check_known_answers()?),
        notes: Vec::new(),
    })
}
