#[path = "../set.rs"]
mod set;

pub use set::MlKem;

type Set = ml_kem::MlKem512;
