//! What happens in a room: the size of each message, and who joins and leaves when.

use std::ops::{Range, RangeInclusive};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::factors::Factors;

/// The study's sizes, in bytes. Each is uniform.
const TEXT: RangeInclusive<usize> = 50..=500;
const IMAGE: RangeInclusive<usize> = 10_000..=500_000;
const VOICE: RangeInclusive<usize> = 10_000..=200_000;
const FILE: RangeInclusive<usize> = 100_000..=5_000_000;

#[derive(Clone, Copy)]
pub struct Message {
    /// Matrix's `msgtype`; None for text.
    pub media: Option<&'static str>,
    pub size: usize,
}

impl Message {
    pub const WARM_UP: Self = Self { media: None, size: *TEXT.start() };

    /// A function of the seed and the message's number alone, so compared cases send the same.
    pub fn draw(factors: &Factors, seed: u64, number: usize) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(number as u64);
        let mut percentile = generator.random_range(0..100);
        for (percent, msgtype, sizes) in [
            (factors.image_percent, "m.image", IMAGE),
            (factors.voice_percent, "m.audio", VOICE),
            (factors.file_percent, "m.file", FILE),
        ] {
            if percentile < percent {
                return Self { media: Some(msgtype), size: generator.random_range(sizes) };
            }
            percentile -= percent;
        }
        Self { media: None, size: generator.random_range(TEXT) }
    }
}

/// Members are numbered: the senders first, those who will leave last, and then those who join.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Membership {
    pub joined: usize,
    pub left: usize,
}

impl Membership {
    /// Joins and leaves alternate, evenly spaced between the messages.
    pub fn before(factors: &Factors, message: usize) -> Self {
        let changes = factors.joins + factors.leaves;
        let so_far = message * (changes + 1) / (factors.messages + 1);
        let joined = (so_far * factors.joins).div_ceil(changes.max(1));
        Self { joined, left: so_far - joined }
    }

    pub fn joined_since(self, earlier: Self, factors: &Factors) -> Range<usize> {
        factors.members + earlier.joined..factors.members + self.joined
    }

    pub fn left_since(self, earlier: Self, factors: &Factors) -> Range<usize> {
        factors.members - self.left..factors.members - earlier.left
    }
}
