//! vodozemac's Olm behind the same interface as ours.

use std::fmt::Display;

use vodozemac::Ed25519Signature;
use vodozemac::olm::{self, OlmMessage, PreKeyMessage, SessionConfig};

use super::{Account, Bundle, Error, Identity, KEY_SIZE, Kind, Result, Sealed, Session, Version};

pub struct StockAccount {
    account: olm::Account,
    identity: Identity,
    version: Version,
}

struct StockSession {
    session: olm::Session,
    version: Version,
}

impl StockAccount {
    pub fn new(user: String, version: Version) -> Self {
        let account = olm::Account::new();
        let (signing_key, identity_key) = (account.ed25519_key(), account.curve25519_key());
        Self { account, identity: Identity { user, signing_key, identity_key }, version }
    }

    fn config(&self) -> SessionConfig {
        match self.version {
            Version::One => SessionConfig::version_1(),
            Version::Two => SessionConfig::version_2(),
        }
    }
}

impl Account for StockAccount {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn sign(&self, message: &[u8]) -> Ed25519Signature {
        self.account.sign(message)
    }

    fn bundle(&mut self) -> Bundle {
        let one_time_key = self.account.generate_one_time_keys(1).created[0];
        self.account.mark_keys_as_published();
        Bundle { identity: self.identity.clone(), one_time_key, prekeys: None }
    }

    fn open(&self, peer: &Bundle) -> Result<Box<dyn Session>> {
        let session = (self.account)
            .create_outbound_session(self.config(), peer.identity.identity_key, peer.one_time_key)
            .map_err(failed)?;
        Ok(Box::new(StockSession { session, version: self.version }))
    }

    fn accept(&mut self, peer: &Identity, message: &[u8]) -> Result<(Box<dyn Session>, Vec<u8>)> {
        let message = PreKeyMessage::from_bytes(message).map_err(failed)?;
        let olm::InboundCreationResult { session, plaintext } = (self.account)
            .create_inbound_session(self.config(), peer.identity_key, &message)
            .map_err(failed)?;
        Ok((Box::new(StockSession { session, version: self.version }), plaintext))
    }
}

impl Session for StockSession {
    fn encrypt(&mut self, plaintext: &[u8]) -> Result<Sealed> {
        let (kind, bytes, keys) = match self.session.encrypt(plaintext).map_err(failed)? {
            OlmMessage::PreKey(message) => (Kind::PreKey, message.to_bytes(), 4),
            OlmMessage::Normal(message) => (Kind::Normal, message.to_bytes(), 1),
        };
        Ok(Sealed { kind, bytes, material: keys * KEY_SIZE + self.version.mac_size() })
    }

    fn decrypt(&mut self, kind: Kind, message: &[u8]) -> Result<Vec<u8>> {
        let message = OlmMessage::from_parts(kind as usize, message).map_err(failed)?;
        self.session.decrypt(&message).map_err(failed)
    }

    fn force_step(&mut self) -> Result<()> {
        Err(Error::CannotForce)
    }
}

fn failed(cause: impl Display) -> Error {
    Error::Stock(cause.to_string())
}
