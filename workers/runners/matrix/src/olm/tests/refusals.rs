//! Each kind of bad input has an error of its own.

use super::*;

#[test]
fn a_bad_signature_on_a_bundle_is_named() {
    let (alice, mut bob) = (account(ALICE, hybrid()), account(BOB, hybrid()));
    let other = account(BOB, hybrid()).bundle();
    let theirs = other.prekeys.unwrap();
    let mut bundles = [bob.bundle(), bob.bundle(), bob.bundle()];
    bundles[0].identity.identity_key = other.identity.identity_key;
    bundles[1].prekeys.as_mut().unwrap().prekey = theirs.prekey;
    bundles[2].prekeys.as_mut().unwrap().kem_key = theirs.kem_key;
    for (bundle, key) in bundles.iter().zip(["identity key", "X25519 prekey", "KEM prekey"]) {
        assert_eq!(alice.open(bundle).err(), Some(Error::BadSignature(key)));
    }
}

#[test]
fn a_one_time_key_opens_one_session() {
    for config in [classical(Version::One), hybrid()] {
        let (alice, mut bob) = (account(ALICE, config.clone()), account(BOB, config));
        let bundle = bob.bundle();
        let [first, second] = [(); 2].map(|()| alice.open(&bundle).unwrap().encrypt(b"").unwrap());
        assert!(bob.accept(alice.identity(), &first.bytes).is_ok());
        for again in [first, second] {
            let refusal = bob.accept(alice.identity(), &again.bytes).err();
            assert_eq!(refusal, Some(Error::OneTimeKeyUsed));
        }
    }
}

#[test]
fn a_message_cut_anywhere_is_called_truncated() {
    for config in [classical(Version::One), classical(Version::Two), hybrid(), forced(hybrid())] {
        let (alice, mut bob) = (account(ALICE, config.clone()), account(BOB, config));
        let mut outbound = alice.open(&bob.bundle()).unwrap();
        let first = outbound.encrypt(&[0; 308]).unwrap().bytes;
        for length in 0..first.len() {
            let refusal = bob.accept(alice.identity(), &first[..length]).err();
            assert_eq!(refusal, Some(Error::Truncated), "{length} of {}", first.len());
        }
        let (mut inbound, _) = bob.accept(alice.identity(), &first).unwrap();
        let reply = inbound.encrypt(b"reply").unwrap().bytes;
        for length in 0..reply.len() {
            assert_eq!(outbound.decrypt(Kind::Normal, &reply[..length]), Err(Error::Truncated));
        }
        assert!(outbound.decrypt(Kind::Normal, &reply).is_ok());
    }
}

#[test]
fn no_byte_of_a_first_message_can_be_changed() {
    let (alice, mut bob) = (account(ALICE, hybrid()), account(BOB, hybrid()));
    let first = alice.open(&bob.bundle()).unwrap().encrypt(b"key").unwrap().bytes;
    for position in 0..first.len() {
        let mut altered = first.clone();
        altered[position] ^= 1;
        assert!(bob.accept(alice.identity(), &altered).is_err(), "byte {position}");
    }
    assert_eq!(bob.accept(&bob.identity().clone(), &first).err(), Some(Error::WrongSender));
    assert!(bob.accept(alice.identity(), &first).is_ok());
}
