//! Clocks around rustls's own signing and verifying of the server's CertificateVerify.

use std::sync::{Arc, LazyLock};

use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm};
use rustls::sign::{Signer, SigningKey};
use rustls::{Error, SignatureAlgorithm, SignatureScheme};

use crate::meter::{self, Work};

type Verifier = &'static dyn SignatureVerificationAlgorithm;

/// rustls verifies chains with `all`, and handshake signatures with `mapping`.
pub static VERIFIERS: LazyLock<WebPkiSupportedAlgorithms> = LazyLock::new(|| {
    let stock = aws_lc_rs::default_provider().signature_verification_algorithms;
    let wrap = |verifier: &Verifier| Box::leak(Box::new(Metered(*verifier))) as Verifier;
    let mapping = stock.mapping.iter().map(|(scheme, verifiers)| {
        (*scheme, &*verifiers.iter().map(wrap).collect::<Vec<_>>().leak())
    });
    WebPkiSupportedAlgorithms { all: stock.all, mapping: mapping.collect::<Vec<_>>().leak() }
});

#[derive(Debug)]
pub struct Metered<T>(pub T);

impl SignatureVerificationAlgorithm for Metered<Verifier> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        meter::count_auth_bytes(key.len() + signature.len());
        meter::public_key(Work::ServerAuthentication, || {
            self.0.verify_signature(key, message, signature)
        })
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.0.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.0.signature_alg_id()
    }
}

impl SigningKey for Metered<Arc<dyn SigningKey>> {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        Some(Box::new(Metered(self.0.choose_scheme(offered)?)))
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}

impl Signer for Metered<Box<dyn Signer>> {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        meter::public_key(Work::ServerAuthentication, || self.0.sign(message))
    }

    fn scheme(&self) -> SignatureScheme {
        self.0.scheme()
    }
}
