//! The few declarations of liboqs 0.13 that pqlab uses, from kem.h, sig.h, rand.h and common.h.

use std::ffi::{c_char, c_int, c_void};

pub type Status = c_int;

#[repr(C)]
pub struct Kem {
    pub method_name: *const c_char,
    pub alg_version: *const c_char,
    claimed_nist_level: u8,
    ind_cca: bool,
    pub length_public_key: usize,
    pub length_secret_key: usize,
    pub length_ciphertext: usize,
    pub length_shared_secret: usize,
    length_keypair_seed: usize,
    keypair_derand: *const c_void,
    pub keypair: Keypair,
    pub encaps: unsafe extern "C" fn(ct: *mut u8, ss: *mut u8, pk: *const u8) -> Status,
    pub decaps: unsafe extern "C" fn(ss: *mut u8, ct: *const u8, sk: *const u8) -> Status,
}

#[repr(C)]
pub struct Sig {
    pub method_name: *const c_char,
    pub alg_version: *const c_char,
    claimed_nist_level: u8,
    euf_cma: bool,
    suf_cma: bool,
    sig_with_ctx_support: bool,
    pub length_public_key: usize,
    pub length_secret_key: usize,
    pub length_signature: usize,
    pub keypair: Keypair,
    pub sign: unsafe extern "C" fn(*mut u8, *mut usize, *const u8, usize, *const u8) -> Status,
    sign_with_ctx_str: *const c_void,
    pub verify: unsafe extern "C" fn(*const u8, usize, *const u8, usize, *const u8) -> Status,
    verify_with_ctx_str: *const c_void,
}

pub type Keypair = unsafe extern "C" fn(pk: *mut u8, sk: *mut u8) -> Status;

// SAFETY: liboqs never writes to a descriptor after making it, and its strings are static.
unsafe impl Sync for Kem {}
unsafe impl Sync for Sig {}

/// The state of one of liboqs's incremental SHAKE computations.
#[repr(C)]
pub struct Shake(pub *mut c_void);

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Extension {
    Avx2 = 4,
    Avx512 = 5,
    Bmi1 = 6,
    Bmi2 = 7,
    Popcnt = 10,
    Neon = 17,
}

unsafe extern "C" {
    pub safe fn OQS_init();
    pub safe fn OQS_version() -> *const c_char;
    pub safe fn OQS_CPU_has_extension(extension: Extension) -> c_int;
    pub fn OQS_randombytes_custom_algorithm(source: unsafe extern "C" fn(*mut u8, usize));

    pub safe fn OQS_KEM_alg_count() -> c_int;
    pub safe fn OQS_KEM_alg_identifier(index: usize) -> *const c_char;
    pub fn OQS_KEM_new(name: *const c_char) -> *const Kem;
    pub safe fn OQS_SIG_alg_count() -> c_int;
    pub safe fn OQS_SIG_alg_identifier(index: usize) -> *const c_char;
    pub fn OQS_SIG_new(name: *const c_char) -> *const Sig;

    pub fn OQS_SHA3_shake256_inc_init(state: *mut Shake);
    pub fn OQS_SHA3_shake256_inc_absorb(state: *mut Shake, input: *const u8, length: usize);
    pub fn OQS_SHA3_shake256_inc_finalize(state: *mut Shake);
    pub fn OQS_SHA3_shake256_inc_squeeze(output: *mut u8, length: usize, state: *mut Shake);
    pub fn OQS_SHA3_shake256_inc_ctx_release(state: *mut Shake);
}
