//! One parameter set of RustCrypto's ML-KEM, which stores a secret key as its seed.
//!
//! Each set has a crate of its own, and so the code that a program with only that set would get.
//! Compiled together they share functions, which are then not inlined, and encapsulate 3% slower.

use anyhow::Result;
use ml_kem::{Decapsulate, DecapsulationKey, EncapsulationKey, KeyExport};
use pqlab_crypto::kem::Encapsulation;
use pqlab_crypto::{Origin, random};
use pqlab_primitives::forms::{Encapsulates, Keys};

use crate::Set;

pub struct MlKem(pub fn() -> Origin);

impl Keys for MlKem {
    type Secret = DecapsulationKey<Set>;
    type Public = EncapsulationKey<Set>;

    fn origin(&self) -> Origin {
        self.0()
    }

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let key = Self::Secret::from_seed(random::array::<64>().into());
        let public = key.encapsulation_key().to_bytes().to_vec();
        Ok((key, public))
    }

    fn encode_secret(&self, key: &Self::Secret) -> Result<Vec<u8>> {
        Ok(key.to_bytes().to_vec())
    }

    fn parse_secret(&self, bytes: &[u8]) -> Result<Self::Secret> {
        Ok(Self::Secret::from_seed(bytes.try_into()?))
    }

    fn parse_public(&self, bytes: &[u8]) -> Result<Self::Public> {
        Ok(Self::Public::new(bytes.try_into()?)?)
    }
}

impl Encapsulates for MlKem {
    fn encapsulate(&self, key: &Self::Public) -> Result<Encapsulation> {
        let (ciphertext, secret) = key.encapsulate_deterministic(&random::array::<32>().into());
        Ok(Encapsulation { ciphertext: ciphertext.to_vec(), secret: secret.to_vec() })
    }

    fn decapsulate(&self, key: &Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        Ok(key.decapsulate(ciphertext.try_into()?).to_vec())
    }
}
