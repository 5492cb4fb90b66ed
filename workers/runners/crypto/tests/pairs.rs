use pqlab_crypto::{halves, kem, signature};

#[test]
fn every_pair_that_is_listed_can_be_found() {
    assert!(kem::names_with_pairs().iter().all(|name| kem::by_name(name).is_ok()));
    assert!(signature::names_with_pairs().iter().all(|name| signature::by_name(name).is_ok()));
    for name in ["P-256+", "+HQC-128", "P-256+X25519", "RSA-2048+HQC-128", "X25519+Dilithium2"] {
        assert!(kem::by_name(name).is_err() && signature::by_name(name).is_err(), "{name}");
    }
}

#[test]
fn a_pair_is_not_the_ietf_group_of_the_same_two_algorithms() {
    let key = kem::by_name("P-256+ML-KEM-768").unwrap().generate().unwrap();
    let group = kem::by_name("SecP256r1MLKEM768").unwrap();
    let sent = group.parse_public_key(key.public_key()).unwrap().encapsulate().unwrap();
    let secret = key.decapsulate(&sent.ciphertext).unwrap();
    assert_ne!(secret[..32], sent.secret[..32]);
    assert_eq!(secret[32..], sent.secret[32..]);
}

#[test]
fn a_paired_signature_needs_both_halves_and_nothing_more() {
    let scheme = signature::by_name("P-256+Dilithium2").unwrap();
    let key = scheme.generate().unwrap();
    let public = scheme.parse_public_key(key.public_key()).unwrap();
    let signature = key.sign(b"message").unwrap();
    assert!(public.verify(b"message", &signature));
    for position in [0, 1, 20, signature.len() - 2421, signature.len() - 1000] {
        let mut altered = signature.clone();
        altered[position] ^= 1;
        assert!(!public.verify(b"message", &altered), "byte {position}");
    }
    assert!(!public.verify(b"message", &[&signature[..], &[0]].concat()));
    assert!(!public.verify(b"message", &signature[..signature.len() - 2422]));
    let other = signature::by_name("P-256+ML-DSA-44").unwrap();
    assert!(other.parse_public_key(key.public_key()).is_err());
}

#[test]
fn only_hybrids_report_halves() {
    for (name, is_hybrid) in [("X25519MLKEM768", true), ("P-256+BIKE-L1", true), ("X25519", false)]
    {
        kem::by_name(name).unwrap().generate().unwrap();
        assert_eq!(halves::take().is_some(), is_hybrid, "{name}");
    }
}
