use std::rc::Rc;

use anyhow::{Result, bail};
use pqlab_crypto::kem::{DecapsulationKey, Encapsulation, EncapsulationKey, Kem};
use pqlab_crypto::random;
use pqlab_harness::{Bench, Details, Recorder, Slice};

use crate::ring::Ring;
use crate::time;

const SECRETS_AGREE: &str = "shared secrets agree";

pub struct KemBench {
    kem: Box<dyn Kem>,
    keys: Ring<Rc<Keys>>,
    sent: Ring<(Rc<Keys>, Encapsulation)>,
}

struct Keys {
    secret: Box<dyn DecapsulationKey>,
    public: Box<dyn EncapsulationKey>,
}

impl KemBench {
    pub fn new(kem: Box<dyn Kem>) -> Self {
        Self { kem, keys: Ring::new(), sent: Ring::new() }
    }

    fn keygen(&mut self, out: &mut Recorder) -> Result<()> {
        let secret = time(out, "keygen", self.kem.generator());
        self.keep(secret?)
    }

    fn encaps(&mut self, out: &mut Recorder) -> Result<()> {
        let keys = self.keys.turn();
        let sent = time(out, "encaps", || keys.public.encapsulate());
        self.sent.push((keys.clone(), sent?));
        Ok(())
    }

    fn decaps(&mut self, out: &mut Recorder) -> Result<()> {
        let (keys, sent) = self.sent.turn();
        let secret = time(out, "decaps", || keys.secret.decapsulate(&sent.ciphertext));
        out.check(SECRETS_AGREE, &sent.secret, &secret?);
        Ok(())
    }

    fn keep(&mut self, secret: Box<dyn DecapsulationKey>) -> Result<()> {
        let public = self.kem.parse_public_key(secret.public_key())?;
        secret.prime()?;
        public.prime()?;
        self.keys.push(Rc::new(Keys { secret, public }));
        Ok(())
    }

    /// One untimed exchange, which gives the sizes and leaves every operation an input.
    fn round_trip(&mut self, out: &mut Recorder) -> Result<()> {
        if self.keys.is_empty() {
            self.keep(self.kem.generate()?)?;
        }
        let keys = self.keys.turn().clone();
        let sent = keys.public.encapsulate()?;
        out.check(SECRETS_AGREE, &sent.secret, &keys.secret.decapsulate(&sent.ciphertext)?);
        out.size("public_key_size", keys.secret.public_key().len());
        out.size("secret_key_size", keys.secret.secret_key_size()?);
        out.size("ciphertext_size", sent.ciphertext.len());
        out.size("shared_secret_size", sent.secret.len());
        self.sent.push((keys, sent));
        Ok(())
    }
}

impl Bench for KemBench {
    fn inspect(&mut self) -> Result<Details> {
        crate::inspect(self.kem.as_ref())
    }

    fn measure(&mut self, slice: &Slice, out: &mut Recorder) -> Result<()> {
        random::reseed(slice.seed);
        let operation = match slice.operation.as_str() {
            "keygen" => return out.repeat(slice, |out| self.keygen(out)),
            "encaps" => Self::encaps,
            "decaps" => Self::decaps,
            other => bail!("a KEM has no operation {other}"),
        };
        if self.sent.is_empty() {
            self.round_trip(out)?;
        }
        out.repeat(slice, |out| operation(self, out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_differs_from_the_senders_fails_the_check() {
        let mut bench = KemBench::new(pqlab_crypto::kem::by_name("ML-KEM-512").unwrap());
        let mut out = Recorder::default();
        bench.round_trip(&mut out).unwrap();
        bench.decaps(&mut out).unwrap();
        assert_eq!(out.failed_check(), None);

        let keys = bench.keys.turn().clone();
        let mut sent = keys.public.encapsulate().unwrap();
        sent.ciphertext[0] ^= 1;
        bench.sent.push((keys, sent));
        bench.decaps(&mut out).unwrap();
        bench.decaps(&mut out).unwrap();
        assert_eq!(out.failed_check(), Some(SECRETS_AGREE));
    }
}
