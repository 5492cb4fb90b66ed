use pqlab_crypto::{kem, random, signature};

#[test]
fn every_kem_gives_its_known_answers_and_notices_a_changed_ciphertext() {
    for name in kem::names() {
        let algorithm = kem::by_name(&name).unwrap();
        algorithm.check_known_answers().expect(&name);
        let key = algorithm.generate().unwrap();
        let mut sent = algorithm.parse_public_key(key.public_key()).unwrap().encapsulate().unwrap();
        assert_eq!(key.decapsulate(&sent.ciphertext).unwrap(), sent.secret, "{name}");
        assert!(key.decapsulate(&sent.ciphertext[1..]).is_err(), "{name}");
        assert!(algorithm.parse_public_key(&key.public_key()[1..]).is_err(), "{name}");
        sent.ciphertext[5] ^= 1;
        assert_ne!(key.decapsulate(&sent.ciphertext).ok(), Some(sent.secret), "{name}");
    }
}

#[test]
fn every_scheme_gives_its_known_answers_and_notices_a_changed_message() {
    for name in signature::names() {
        let scheme = signature::by_name(&name).unwrap();
        scheme.check_known_answers().expect(&name);
        let key = scheme.generate().unwrap();
        let public = scheme.parse_public_key(key.public_key()).unwrap();
        let signature = key.sign(b"message").unwrap();
        assert!(public.verify(b"message", &signature), "{name}");
        assert!(!public.verify(b"massage", &signature), "{name}");
        assert!(!public.verify(b"message", &signature[..10]), "{name}");
    }
}

#[test]
fn hybrids_have_the_sizes_of_their_tls_key_shares() {
    for (name, sizes) in [
        ("X25519MLKEM768", [1216, 1120, 64]),
        ("SecP256r1MLKEM768", [1249, 1153, 64]),
        ("SecP384r1MLKEM1024", [1665, 1665, 80]),
    ] {
        let algorithm = kem::by_name(name).unwrap();
        let key = algorithm.generate().unwrap();
        let sent = algorithm.parse_public_key(key.public_key()).unwrap().encapsulate().unwrap();
        assert_eq!([key.public_key().len(), sent.ciphertext.len(), sent.secret.len()], sizes);
    }
}

#[test]
fn the_seed_decides_liboqs_keys_even_after_a_known_answer_test() {
    let algorithm = kem::by_name("ML-KEM-512").unwrap();
    let key_from = |seed| {
        random::reseed(seed);
        algorithm.check_known_answers().unwrap();
        algorithm.generate().unwrap().public_key().to_vec()
    };
    assert_eq!(key_from(1), key_from(1));
    assert_ne!(key_from(1), key_from(2));
}
