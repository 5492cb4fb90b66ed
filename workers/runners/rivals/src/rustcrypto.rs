//! The crates ml-kem and ml-dsa. Both store a secret key as its seed.

use std::marker::PhantomData;

use anyhow::Result;
use ml_dsa::{MlDsaParams, Signature, SigningKey, VerifyingKey};
use ml_kem::{Decapsulate, DecapsulationKey, EncapsulationKey, KeyExport};
use pqlab_crypto::Origin;
use pqlab_crypto::kem::Encapsulation;
use pqlab_primitives::catalog::Catalog;
use pqlab_primitives::forms::{BOTH, Encapsulates, Keys, Signs};

use crate::{fresh, origin, vector_code};

const NAME: &str = "rustcrypto";
/// What FIPS 204 puts before a message that has no pre-hash and no context.
const PURE: &[u8] = &[0, 0];

pub fn add_to(catalog: &mut Catalog) {
    catalog.kem_in_forms(NAME, "ML-KEM-512", BOTH, MlKem512);
    catalog.kem_in_forms(NAME, "ML-KEM-768", BOTH, MlKem768);
    catalog.kem_in_forms(NAME, "ML-KEM-1024", BOTH, MlKem1024);
    catalog.signature_in_forms(NAME, "ML-DSA-44", BOTH, MlDsa::<ml_dsa::MlDsa44>(PhantomData));
    catalog.signature_in_forms(NAME, "ML-DSA-65", BOTH, MlDsa::<ml_dsa::MlDsa65>(PhantomData));
    catalog.signature_in_forms(NAME, "ML-DSA-87", BOTH, MlDsa::<ml_dsa::MlDsa87>(PhantomData));
}

// A macro, because the crate keeps the bound that generic code would need to itself.
macro_rules! ml_kem {
    ($set:ident) => {
        struct $set;

        impl Keys for $set {
            type Secret = DecapsulationKey<ml_kem::$set>;
            type Public = EncapsulationKey<ml_kem::$set>;

            fn origin(&self) -> Origin {
                origin("ml-kem", vector_code())
            }

            fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
                let key = Self::Secret::from_seed(fresh::<64>().into());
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

        impl Encapsulates for $set {
            fn encapsulate(&self, key: &Self::Public) -> Result<Encapsulation> {
                let (ciphertext, secret) = key.encapsulate_deterministic(&fresh::<32>().into());
                Ok(Encapsulation { ciphertext: ciphertext.to_vec(), secret: secret.to_vec() })
            }

            fn decapsulate(&self, key: &Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
                Ok(key.decapsulate(ciphertext.try_into()?).to_vec())
            }
        }
    };
}

ml_kem!(MlKem512);
ml_kem!(MlKem768);
ml_kem!(MlKem1024);

struct MlDsa<Set>(PhantomData<fn() -> Set>);

impl<Set: MlDsaParams + 'static> Keys for MlDsa<Set>
where
    SigningKey<Set>: Send + Sync,
    VerifyingKey<Set>: Send + Sync,
{
    type Secret = SigningKey<Set>;
    type Public = VerifyingKey<Set>;

    fn origin(&self) -> Origin {
        origin("ml-dsa", "")
    }

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let key = SigningKey::from_seed(&fresh::<32>().into());
        let public = AsRef::<VerifyingKey<Set>>::as_ref(&key).encode().to_vec();
        Ok((key, public))
    }

    fn encode_secret(&self, key: &Self::Secret) -> Result<Vec<u8>> {
        Ok(key.as_seed().to_vec())
    }

    fn parse_secret(&self, bytes: &[u8]) -> Result<Self::Secret> {
        Ok(SigningKey::from_seed(bytes.try_into()?))
    }

    fn parse_public(&self, bytes: &[u8]) -> Result<Self::Public> {
        Ok(VerifyingKey::decode(bytes.try_into()?))
    }
}

impl<Set: MlDsaParams> Signs for MlDsa<Set>
where
    Self: Keys<Secret = SigningKey<Set>, Public = VerifyingKey<Set>>,
{
    fn sign(&self, key: &Self::Secret, message: &[u8]) -> Result<Vec<u8>> {
        let signature = key.expanded_key().sign_internal(&[PURE, message], &fresh::<32>().into());
        Ok(signature.encode().to_vec())
    }

    fn verify(&self, key: &Self::Public, message: &[u8], signature: &[u8]) -> bool {
        Signature::try_from(signature).is_ok_and(|it| key.verify_with_context(message, &[], &it))
    }
}
