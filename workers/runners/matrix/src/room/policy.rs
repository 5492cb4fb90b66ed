//! When a sender replaces its Megolm session. As in real clients, this is decided before a send.

use crate::factors::{Factors, Policy};

#[derive(Clone, Copy)]
pub enum Cause {
    Count,
    Age,
    Membership,
}

/// A Megolm session's life so far.
pub struct Life {
    pub messages: usize,
    pub seconds: f64,
    pub recipients: usize,
    pub somebody_joined: bool,
    pub somebody_left: bool,
}

/// `delivery_bytes` is what a rotation costs for one recipient, in both directions.
pub fn rotation_due(factors: &Factors, delivery_bytes: usize, life: &Life) -> Option<Cause> {
    // A newcomer's key opens no earlier message, so only a leave makes a new session necessary.
    let rotates_on_join = !matches!(factors.policy, Policy::Relaxed | Policy::Adaptive);
    if life.somebody_left || (life.somebody_joined && rotates_on_join) {
        Some(Cause::Membership)
    } else if life.seconds < shortest_life(factors, life.recipients * delivery_bytes) {
        None
    } else if life.messages >= factors.rotate_every {
        Some(Cause::Count)
    } else {
        (life.seconds >= factors.max_age_hours * 3600.0).then_some(Cause::Age)
    }
}

/// The adaptive policy waits until the sender's share of the budget has paid for a rotation.
fn shortest_life(factors: &Factors, rotation_bytes: usize) -> f64 {
    factors.key_budget_percent.map_or(0.0, |percent| {
        let budget = factors.link_bytes_per_second() * percent / 100.0;
        (rotation_bytes * factors.senders()) as f64 / budget
    })
}
