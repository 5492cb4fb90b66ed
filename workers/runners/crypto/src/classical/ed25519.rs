//! Ed25519, as in RFC 8032, without a pre-hash.

use anyhow::Result;
use aws_lc_rs::encoding::AsBigEndian;
use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair};

use crate::signature::{Scheme, SigningKey, VerifyingKey};
use crate::{Algorithm, Generator, Origin};

pub const NAME: &str = "Ed25519";

pub fn by_name(name: &str) -> Option<Box<dyn Scheme>> {
    (name == NAME).then(|| Box::new(Ed25519) as _)
}

struct Ed25519;

impl Algorithm for Ed25519 {
    fn origin(&self) -> Origin {
        super::origin()
    }

    fn check_known_answers(&self) -> Result<String> {
        super::known_answers(true)
    }
}

impl Scheme for Ed25519 {
    fn generator(&self) -> Generator<'_, dyn SigningKey> {
        Box::new(|| Ok(Box::new(Ed25519KeyPair::generate()?)))
    }

    fn parse_public_key(&self, bytes: &[u8]) -> Result<Box<dyn VerifyingKey>> {
        super::verifying_key(&ED25519, bytes)
    }
}

impl SigningKey for Ed25519KeyPair {
    fn public_key(&self) -> &[u8] {
        KeyPair::public_key(self).as_ref()
    }

    fn secret_key_size(&self) -> Result<usize> {
        Ok(self.seed()?.as_be_bytes()?.as_ref().len())
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(self.try_sign(message)?.as_ref().to_vec())
    }
}
