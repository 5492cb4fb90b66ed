//! The study's own byte model. It counts a KEM's public keys and none of its ciphertexts.

/// The Olm plaintext: a room key in padded Base64.
const ROOM_KEY: usize = 308;
const PRE_KEY_MESSAGE: usize = 498;
/// Two identity keys and a one-time key.
const BUNDLE: usize = 96;
/// The JSON of a signed KEM prekey, less the key: 2,238 bytes with Kyber-1024's.
const PREKEY_JSON: usize = 146;
/// The wrapper's own fields, and those of its ratchet key other than the KEM key.
const WRAPPER: usize = 19 + 35;
const WRAPPER_JSON: usize = 20;
/// The study adds a flat 15% to the bundles.
const AGREEMENT_PERCENT: usize = 115;

#[derive(Clone, Copy)]
pub struct KemKeySizes {
    pub setup: usize,
    pub ratchet: usize,
}

pub struct Accounting {
    bundle: usize,
    pub key_message: usize,
    /// What its Table 4 calls primitives: the room key, an X25519 key, the MAC and a KEM key.
    pub key_message_material: usize,
}

impl Accounting {
    pub fn new(kem: Option<KemKeySizes>) -> Self {
        let material = ROOM_KEY + 32 + 32;
        match kem {
            None => Self {
                bundle: BUNDLE,
                key_message: base64_size(PRE_KEY_MESSAGE),
                key_message_material: material,
            },
            Some(kem) => Self {
                bundle: BUNDLE + base64_size(kem.setup) + PREKEY_JSON,
                key_message: base64_size(PRE_KEY_MESSAGE + WRAPPER + kem.ratchet) + WRAPPER_JSON,
                key_message_material: material + kem.ratchet,
            },
        }
    }

    pub fn setup(&self, sessions: usize) -> usize {
        AGREEMENT_PERCENT * self.bundle * sessions / 100 + self.key_message * sessions
    }
}

fn base64_size(bytes: usize) -> usize {
    4 * bytes.div_ceil(3)
}
