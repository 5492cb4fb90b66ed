//! ECDSA with the hash that matches the curve. Signatures are r then s, of fixed width.

use anyhow::Result;
use aws_lc_rs::encoding::AsBigEndian;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, EcdsaSigningAlgorithm};

use crate::signature::{Scheme, SigningKey, VerifyingKey};
use crate::{Algorithm, Generator, Origin};

pub const NAMES: [&str; 3] = ["ECDSA-P-256", "ECDSA-P-384", "ECDSA-P-521"];

pub fn by_name(name: &str) -> Option<Box<dyn Scheme>> {
    Some(Box::new(Ecdsa(match name {
        "ECDSA-P-256" => &signature::ECDSA_P256_SHA256_FIXED_SIGNING,
        "ECDSA-P-384" => &signature::ECDSA_P384_SHA384_FIXED_SIGNING,
        "ECDSA-P-521" => &signature::ECDSA_P521_SHA512_FIXED_SIGNING,
        _ => return None,
    })))
}

/// The same, with signatures in DER, as X.509 and TLS carry them.
pub fn with_der_signatures(name: &str) -> Option<Box<dyn Scheme>> {
    Some(Box::new(Ecdsa(match name {
        "ECDSA-P-256" => &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
        "ECDSA-P-384" => &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
        "ECDSA-P-521" => &signature::ECDSA_P521_SHA512_ASN1_SIGNING,
        _ => return None,
    })))
}

struct Ecdsa(&'static EcdsaSigningAlgorithm);

impl Algorithm for Ecdsa {
    fn origin(&self) -> Origin {
        super::origin()
    }

    fn check_known_answers(&self) -> Result<String> {
        let p256 = [
            &signature::ECDSA_P256_SHA256_FIXED_SIGNING,
            &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
        ];
        super::known_answers(p256.contains(&self.0))
    }
}

impl Scheme for Ecdsa {
    fn generator(&self) -> Generator<'_, dyn SigningKey> {
        Box::new(|| Ok(Box::new(EcdsaKeyPair::generate(self.0)?)))
    }

    fn parse_public_key(&self, bytes: &[u8]) -> Result<Box<dyn VerifyingKey>> {
        super::verifying_key(&**self.0, bytes)
    }
}

impl SigningKey for EcdsaKeyPair {
    fn public_key(&self) -> &[u8] {
        signature::KeyPair::public_key(self).as_ref()
    }

    fn secret_key_size(&self) -> Result<usize> {
        Ok(self.private_key().as_be_bytes()?.as_ref().len())
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(EcdsaKeyPair::sign(self, &SystemRandom::new(), message)?.as_ref().to_vec())
    }
}
