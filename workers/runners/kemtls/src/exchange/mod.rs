//! What one connection does: a handshake, an HTTP request, and a page in return. Still no I/O.

mod fetch;
pub mod http;
mod serve;

use std::time::Duration;

pub use fetch::{Fetch, Report};
pub use serve::Serve;

/// How far an exchange has got since TCP connected.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub elapsed: Duration,
    /// Crossings of a shaped link, one after another, that this had to wait for.
    pub crossings: u64,
}

/// A finished exchange.
#[derive(Debug)]
pub struct Outcome {
    /// When the client handed its Finished and its request to TCP.
    pub sent: Moment,
    /// When it had decrypted and checked the last byte of the page.
    pub answered: Moment,
    pub report: Report,
}
