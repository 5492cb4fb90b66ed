//! Stateless signatures.

use anyhow::{Result, anyhow};

use crate::classical::{ecdsa, ed25519, pss};
use crate::{Algorithm, Generator, liboqs};

pub trait Scheme: Algorithm {
    fn generator(&self) -> Generator<'_, dyn SigningKey>;

    fn generate(&self) -> Result<Box<dyn SigningKey>> {
        self.generator()()
    }

    fn parse_public_key(&self, bytes: &[u8]) -> Result<Box<dyn VerifyingKey>>;
}

/// A peer's key.
pub trait VerifyingKey: Send + Sync {
    fn verify(&self, message: &[u8], signature: &[u8]) -> bool;
}

/// Our own key pair.
pub trait SigningKey: Send + Sync {
    fn public_key(&self) -> &[u8];

    fn secret_key_size(&self) -> Result<usize>;

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>>;

    /// Does the set-up that the library would otherwise do on first use.
    fn prime(&self) -> Result<()> {
        Ok(())
    }
}

pub fn names() -> Vec<String> {
    let ours = [ed25519::NAME].iter().chain(&ecdsa::NAMES).chain(&pss::NAMES);
    ours.copied().chain(liboqs::signature::names()).map(str::to_owned).collect()
}

pub fn by_name(name: &str) -> Result<Box<dyn Scheme>> {
    ed25519::by_name(name)
        .or_else(|| ecdsa::by_name(name))
        .or_else(|| pss::by_name(name))
        .or_else(|| liboqs::signature::by_name(name))
        .ok_or_else(|| anyhow!("no signature scheme is called {name}"))
}
