//! A key that rustls loads and signs with by itself, and its chain.

use anyhow::{Context, Result, bail};
use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{self, KeySize};
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, PqdsaKeyPair};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;
use x509_cert::der::Decode;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use crate::pki::{Profile, issue};

pub struct Identity {
    pub key: CertifiedKey,
    pub root: Vec<u8>,
}

impl Identity {
    pub fn generate(algorithm: &str, profile: &Profile, host: &str) -> Result<Self> {
        let der = PrivatePkcs8KeyDer::from(pkcs8(algorithm)?);
        let key = default_provider().key_provider.load_private_key(der.into())?;
        let public = key.public_key().context("rustls does not show the public key")?;
        let chain = issue::chain(profile, host, SubjectPublicKeyInfoOwned::from_der(&public)?)?;
        let key = CertifiedKey::new(vec![chain.leaf.into(), chain.intermediate.into()], key);
        Ok(Self { key, root: chain.root })
    }
}

fn pkcs8(algorithm: &str) -> Result<Vec<u8>> {
    let rsa = |size| Ok(rsa::KeyPair::generate(size)?.as_der()?.as_ref().to_vec());
    let document = match algorithm {
        "RSA-2048" => return rsa(KeySize::Rsa2048),
        "RSA-3072" => return rsa(KeySize::Rsa3072),
        "RSA-4096" => return rsa(KeySize::Rsa4096),
        "ECDSA-P-256" => {
            EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_ASN1_SIGNING)?.to_pkcs8v1()
        }
        "ECDSA-P-384" => {
            EcdsaKeyPair::generate(&signature::ECDSA_P384_SHA384_ASN1_SIGNING)?.to_pkcs8v1()
        }
        "ECDSA-P-521" => {
            EcdsaKeyPair::generate(&signature::ECDSA_P521_SHA512_ASN1_SIGNING)?.to_pkcs8v1()
        }
        "Ed25519" => Ed25519KeyPair::generate()?.to_pkcs8v1(),
        "ML-DSA-44" => PqdsaKeyPair::generate(&signature::ML_DSA_44_SIGNING)?.to_pkcs8v1(),
        "ML-DSA-65" => PqdsaKeyPair::generate(&signature::ML_DSA_65_SIGNING)?.to_pkcs8v1(),
        "ML-DSA-87" => PqdsaKeyPair::generate(&signature::ML_DSA_87_SIGNING)?.to_pkcs8v1(),
        _ => bail!("rustls cannot authenticate with {algorithm}"),
    };
    Ok(document?.as_ref().to_vec())
}
