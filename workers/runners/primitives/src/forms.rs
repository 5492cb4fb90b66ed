//! Libraries that have key objects, measured in either form. With `bytes`, key generation ends with
//! both keys encoded, and every other call parses its key first and drops it afterwards.

use std::sync::Arc;

use anyhow::Result;
use pqlab_crypto::kem::{DecapsulationKey, Encapsulation, EncapsulationKey, Kem};
use pqlab_crypto::signature::{Scheme, SigningKey, VerifyingKey};
use pqlab_crypto::{Algorithm, Generator, Origin};
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::reference;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Bytes,
    Object,
}

pub const BOTH: &[Form] = &[Form::Bytes, Form::Object];

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytes => "bytes",
            Self::Object => "object",
        }
    }
}

/// One algorithm's keys in one library.
pub trait Keys: Send + Sync + 'static {
    type Secret: Send + Sync;
    type Public: Send + Sync;

    /// An empty code path is one that the library does not tell.
    fn origin(&self) -> Origin;

    /// The secret key, and the public key as it is sent.
    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)>;

    fn encode_secret(&self, key: &Self::Secret) -> Result<Vec<u8>>;

    fn parse_secret(&self, bytes: &[u8]) -> Result<Self::Secret>;

    fn parse_public(&self, bytes: &[u8]) -> Result<Self::Public>;
}

pub trait Encapsulates: Keys {
    fn encapsulate(&self, key: &Self::Public) -> Result<Encapsulation>;

    fn decapsulate(&self, key: &Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>>;
}

pub trait Signs: Keys {
    fn sign(&self, key: &Self::Secret, message: &[u8]) -> Result<Vec<u8>>;

    fn verify(&self, key: &Self::Public, message: &[u8], signature: &[u8]) -> bool;
}

impl Catalog {
    pub fn kem_in_forms(
        &mut self,
        implementation: &'static str,
        algorithm: &str,
        forms: &'static [Form],
        library: impl Encapsulates,
    ) {
        let (name, library) = (algorithm.to_owned(), Arc::new(library));
        self.kem(implementation, algorithm, forms, move |form| {
            let check = |it: &InForm<_>| reference::check_kem(&it.name, it);
            Ok(Box::new(InForm { name: name.clone(), library: library.clone(), form, check }))
        });
    }

    pub fn signature_in_forms(
        &mut self,
        implementation: &'static str,
        algorithm: &str,
        forms: &'static [Form],
        library: impl Signs,
    ) {
        let (name, library) = (algorithm.to_owned(), Arc::new(library));
        self.signature(implementation, algorithm, forms, move |form| {
            let check = |it: &InForm<_>| reference::check_signature(&it.name, it);
            Ok(Box::new(InForm { name: name.clone(), library: library.clone(), form, check }))
        });
    }
}

struct InForm<L> {
    name: String,
    library: Arc<L>,
    form: Form,
    check: fn(&Self) -> Result<String>,
}

enum Held<Key> {
    Bytes(Vec<u8>),
    Object(Box<Key>),
}

impl<Key> Held<Key> {
    fn with<T>(
        &self,
        parse: impl FnOnce(&[u8]) -> Result<Key>,
        operation: impl FnOnce(&Key) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Bytes(bytes) => apart(|| match &parse(bytes) {
                Ok(key) => operation(key),
                Err(error) => anyhow::bail!("invalid key: {error:#}"),
            }),
            Self::Object(key) => apart(|| operation(key)),
        }
    }
}

/// A frame of its own, or the stack of a parsed key would count against key objects too.
#[inline(never)]
fn apart<T>(call: impl FnOnce() -> T) -> T {
    call()
}

struct Own<L: Keys> {
    library: Arc<L>,
    secret: Held<L::Secret>,
    public: Vec<u8>,
    /// Set-up on first use would be lost in a signature's time, and is not worth one more.
    signs_slowly: bool,
}

struct Peer<L: Keys> {
    library: Arc<L>,
    key: Held<L::Public>,
}

impl<L: Keys> InForm<L> {
    fn own(&self) -> Result<Own<L>> {
        let (key, public) = self.library.generate()?;
        let secret = match self.form {
            Form::Bytes => Held::Bytes(self.library.encode_secret(&key)?),
            Form::Object => Held::Object(Box::new(key)),
        };
        let signs_slowly = self.name.starts_with("SLH-DSA");
        Ok(Own { library: self.library.clone(), secret, public, signs_slowly })
    }

    fn peer(&self, bytes: &[u8]) -> Result<Peer<L>> {
        let key = match self.form {
            Form::Bytes => Held::Bytes(bytes.to_vec()),
            Form::Object => Held::Object(Box::new(self.library.parse_public(bytes)?)),
        };
        Ok(Peer { library: self.library.clone(), key })
    }
}

impl<L: Keys> Own<L> {
    fn with<T>(&self, operation: impl FnOnce(&L::Secret) -> Result<T>) -> Result<T> {
        self.secret.with(|bytes| self.library.parse_secret(bytes), operation)
    }

    fn secret_size(&self) -> Result<usize> {
        Ok(match &self.secret {
            Held::Bytes(bytes) => bytes.len(),
            Held::Object(key) => self.library.encode_secret(key)?.len(),
        })
    }
}

impl<L: Keys> Peer<L> {
    fn with<T>(&self, operation: impl FnOnce(&L::Public) -> Result<T>) -> Result<T> {
        self.key.with(|bytes| self.library.parse_public(bytes), operation)
    }
}

impl<L: Keys> Algorithm for InForm<L> {
    fn origin(&self) -> Origin {
        self.library.origin()
    }

    fn check_known_answers(&self) -> Result<String> {
        (self.check)(self)
    }
}

impl<L: Encapsulates> Kem for InForm<L> {
    fn generator(&self) -> Generator<'_, dyn DecapsulationKey> {
        Box::new(|| Ok(Box::new(self.own()?)))
    }

    fn parse_public_key(&self, bytes: &[u8]) -> Result<Box<dyn EncapsulationKey>> {
        Ok(Box::new(self.peer(bytes)?))
    }
}

impl<L: Encapsulates> EncapsulationKey for Peer<L> {
    fn encapsulate(&self) -> Result<Encapsulation> {
        self.with(|key| self.library.encapsulate(key))
    }

    fn prime(&self) -> Result<()> {
        if let Held::Object(key) = &self.key {
            self.library.encapsulate(key)?;
        }
        Ok(())
    }
}

impl<L: Encapsulates> DecapsulationKey for Own<L> {
    fn public_key(&self) -> &[u8] {
        &self.public
    }

    fn secret_key_size(&self) -> Result<usize> {
        self.secret_size()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<Vec<u8>> {
        self.with(|key| self.library.decapsulate(key, ciphertext))
    }

    fn prime(&self) -> Result<()> {
        if let Held::Object(key) = &self.secret {
            let sent = self.library.encapsulate(&self.library.parse_public(&self.public)?)?;
            self.library.decapsulate(key, &sent.ciphertext)?;
        }
        Ok(())
    }
}

impl<L: Signs> Scheme for InForm<L> {
    fn generator(&self) -> Generator<'_, dyn SigningKey> {
        Box::new(|| Ok(Box::new(self.own()?)))
    }

    fn parse_public_key(&self, bytes: &[u8]) -> Result<Box<dyn VerifyingKey>> {
        Ok(Box::new(self.peer(bytes)?))
    }
}

impl<L: Signs> VerifyingKey for Peer<L> {
    fn verify(&self, message: &[u8], signature: &[u8]) -> bool {
        self.with(|key| Ok(self.library.verify(key, message, signature))).unwrap_or(false)
    }
}

impl<L: Signs> SigningKey for Own<L> {
    fn public_key(&self) -> &[u8] {
        &self.public
    }

    fn secret_key_size(&self) -> Result<usize> {
        self.secret_size()
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.with(|key| self.library.sign(key, message))
    }

    fn prime(&self) -> Result<()> {
        if let (Held::Object(key), false) = (&self.secret, self.signs_slowly) {
            self.library.sign(key, b"first use")?;
        }
        Ok(())
    }
}
