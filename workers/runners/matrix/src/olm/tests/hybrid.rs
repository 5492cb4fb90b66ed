//! The KEM's secrets really protect the messages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pqlab_crypto::kem::{DecapsulationKey, EncapsulationKey, Kem};
use pqlab_crypto::{Algorithm, Generator, Origin};

use super::*;
use crate::olm::message::{Normal, PreKey};

/// A real KEM whose decapsulated secret has one bit wrong while the switch is on. The messages
/// stay as they were sent, so only a secret that is really used can make them fail.
struct Faulty<T: ?Sized>(Arc<AtomicBool>, Box<T>);

impl Algorithm for Faulty<dyn Kem> {
    fn origin(&self) -> Origin {
        self.1.origin()
    }

    fn check_known_answers(&self) -> anyhow::Result<String> {
        self.1.check_known_answers()
    }
}

impl Kem for Faulty<dyn Kem> {
    fn generator(&self) -> Generator<'_, dyn DecapsulationKey> {
        Box::new(|| Ok(Box::new(Faulty(self.0.clone(), self.1.generate()?))))
    }

    fn parse_public_key(&self, bytes: &[u8]) -> anyhow::Result<Box<dyn EncapsulationKey>> {
        self.1.parse_public_key(bytes)
    }
}

impl DecapsulationKey for Faulty<dyn DecapsulationKey> {
    fn public_key(&self) -> &[u8] {
        self.1.public_key()
    }

    fn secret_key_size(&self) -> anyhow::Result<usize> {
        self.1.secret_key_size()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> anyhow::Result<Vec<u8>> {
        let mut secret = self.1.decapsulate(ciphertext)?;
        *secret.last_mut().unwrap() ^= u8::from(self.0.load(Ordering::Relaxed));
        Ok(secret)
    }
}

fn faulty() -> (Config, Arc<AtomicBool>) {
    let switch = Arc::new(AtomicBool::new(false));
    let wrap = |name| Rc::new(Faulty(switch.clone(), kem::by_name(name).unwrap()));
    let kems = Kems { setup: wrap("Kyber1024"), ratchet: wrap("Kyber768") };
    (Config { kems: Some(kems), ..hybrid() }, switch)
}

/// The message with one bit of this field changed.
fn altered(message: &Sealed, field: &[u8]) -> Sealed {
    assert!(field.len() > 1000);
    let start = message.bytes.windows(field.len()).position(|window| window == field).unwrap();
    let mut altered = message.clone();
    altered.bytes[start + 500] ^= 1;
    altered
}

#[test]
fn a_wrong_kem_secret_or_ciphertext_fails_the_setup() {
    let (config, wrong_secret) = faulty();
    let (alice, mut bob) = (account(ALICE, config.clone()), account(BOB, config.clone()));
    let mut outbound = alice.open(&bob.bundle()).unwrap();
    let first = outbound.encrypt(b"key").unwrap();
    let ciphertext = PreKey::parse(&config, &first.bytes).unwrap().0.pqxdh.unwrap().kem_ciphertext;

    let forged = altered(&first, &ciphertext);
    assert_eq!(bob.accept(alice.identity(), &forged.bytes).err(), Some(Error::BadMac));
    wrong_secret.store(true, Ordering::Relaxed);
    assert_eq!(bob.accept(alice.identity(), &first.bytes).err(), Some(Error::BadMac));
    wrong_secret.store(false, Ordering::Relaxed);
    let (mut inbound, _) = bob.accept(alice.identity(), &first.bytes).unwrap();

    let repeat = altered(&outbound.encrypt(b"key").unwrap(), &ciphertext);
    assert_eq!(read(&mut *inbound, &repeat), Err(Error::WrongSession));
}

#[test]
fn a_wrong_kem_secret_ciphertext_or_key_fails_every_root_step_and_leaves_the_session_whole() {
    for forced_steps in [false, true] {
        let (config, wrong_secret) = faulty();
        let config = Config { forced_steps, ..config };
        let [mut to, mut from] = pair(config.clone());
        for step in 0..20 {
            if forced_steps && step > 0 {
                from.force_step().unwrap();
            }
            let message = from.encrypt(b"key").unwrap();
            let added = Normal::parse(&config, &message.bytes).unwrap().header.extension;
            for field in [&added.kem_ciphertext, &added.kem_key] {
                assert_eq!(read(&mut *to, &altered(&message, field)), Err(Error::BadMac));
            }
            wrong_secret.store(true, Ordering::Relaxed);
            assert_eq!(read(&mut *to, &message), Err(Error::BadMac), "step {step}");
            wrong_secret.store(false, Ordering::Relaxed);
            assert_eq!(read(&mut *to, &message).unwrap(), b"key");
            if !forced_steps || step == 0 {
                (from, to) = (to, from);
            }
        }
    }
}

#[test]
fn a_hybrid_device_never_falls_back_to_classical() {
    let (mut alice, mut bob) = (account(ALICE, classical(Version::Two)), account(BOB, hybrid()));
    assert_eq!(bob.open(&alice.bundle()).err(), Some(Error::ClassicalBundle));

    let mut first = alice.open(&bob.bundle()).unwrap().encrypt(b"key").unwrap();
    let refusal = bob.accept(alice.identity(), &first.bytes).err();
    assert_eq!(refusal, Some(Error::Version { expected: 0x83, got: 3 }));
    first.bytes[0] = 0x83;
    assert!(bob.accept(alice.identity(), &first.bytes).is_err());
}

#[test]
fn a_root_step_without_its_kem_ciphertext_is_refused() {
    let [mut alice, mut bob] = pair(hybrid());
    let reply = bob.encrypt(b"").unwrap();
    let mut header = Normal::parse(&hybrid(), &reply.bytes).unwrap().header;
    header.extension = Default::default();
    let stripped = header.seal(&hybrid(), 0, &[0; 32], b"");
    assert!(matches!(alice.decrypt(Kind::Normal, &stripped), Err(Error::Kem(_))));
}
