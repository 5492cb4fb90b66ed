//! A room with no network and no homeserver, on a simulated clock. Every message is really
//! encrypted, serialised, parsed and decrypted.

mod channel;
mod policy;
mod script;
mod sender;
pub mod tally;
#[cfg(test)]
mod tests;

use anyhow::Result;
use pqlab_harness::Recorder;

use crate::factors::Factors;
use crate::framing::{Device, Framing};
use crate::olm::Suite;
use script::Message;
use sender::Sender;
use tally::Tally;

pub const ATTACHMENTS_TIMED: usize = 8;
/// Message indices and step numbers take more bytes as they grow.
const COUNTER_GROWTH: usize = 8;

pub struct Room {
    pub factors: Factors,
    pub suite: Suite,
    framing: Box<dyn Framing>,
    /// The most that a rotation costs for one recipient, which the adaptive policy plans with.
    delivery_bytes: usize,
}

/// Is shown every plaintext beside what it should be, outside the timers.
pub trait Audit {
    fn check(&mut self, what: &'static str, expected: &[u8], actual: &[u8]);
}

impl Audit for Recorder {
    fn check(&mut self, what: &'static str, expected: &[u8], actual: &[u8]) {
        Recorder::check(self, what, expected, actual);
    }
}

impl Room {
    /// Also plays the smallest such room, which warms the code up and tells what one recipient
    /// costs.
    pub fn new(factors: Factors) -> Result<(Self, Tally)> {
        factors.validate()?;
        let (suite, framing) = (factors.suite()?, factors.framing());
        let smallest = Self { factors: factors.smallest_room(), suite, framing, delivery_bytes: 0 };
        let trial = smallest.play(0, &mut Recorder::default())?;
        let delivery_bytes = trial.rotation.traffic.total() + COUNTER_GROWTH;
        Ok((Self { factors, delivery_bytes, ..smallest }, trial))
    }

    /// Senders take turns at the room's messages. They share no session, so each is played to
    /// the end before the next, and memory grows with the members and not with their square.
    pub fn play(&self, seed: u64, audit: &mut dyn Audit) -> Result<Tally> {
        let (factors, mut tally) = (&self.factors, Tally::default());
        let mut devices = self.devices()?;
        for member in 0..factors.senders() {
            let mut sender = Sender::enter(self, member, &mut devices, &mut tally, audit)?;
            for number in (member + 1..=factors.messages).step_by(factors.senders()) {
                sender.send(number, Message::draw(factors, seed, number))?;
            }
            sender.finish();
        }
        Ok(tally)
    }

    pub fn device_count(factors: &Factors) -> usize {
        (factors.members + factors.joins) * factors.devices
    }

    /// Names have one width, so that every device costs the same bytes.
    fn devices(&self) -> Result<Vec<Device>> {
        let device = |number| {
            let user = format!("@user{:05}:example.org", number / self.factors.devices);
            let id = format!("DEVICE{:04}", number % self.factors.devices);
            Ok(Device { id, account: self.suite.account(user)? })
        };
        (0..Self::device_count(&self.factors)).map(device).collect()
    }
}
