//! X.509 chains: a root that the peer already trusts, an intermediate and a leaf.

pub mod algorithms;
pub mod issue;
pub mod verify;

use std::sync::Arc;

use anyhow::Result;

use crate::settings::Handshake;
use algorithms::Certified;

pub const SERVER_NAME: &str = "server.pqlab.test";
pub const CLIENT_NAME: &str = "client.pqlab.test";

/// The algorithms of a chain.
pub struct Profile {
    pub root: Certified,
    pub intermediate: Certified,
    pub leaf: Certified,
}

impl Profile {
    pub fn of(handshake: &Handshake) -> Result<Arc<Self>> {
        let by_kem = handshake.protocol.authenticates_by_kem();
        let leaf = if by_kem { Certified::kem } else { Certified::signature };
        Ok(Arc::new(Self {
            root: Certified::signature(&handshake.root_ca)?,
            intermediate: Certified::signature(&handshake.intermediate_ca)?,
            leaf: leaf(&handshake.authentication)?,
        }))
    }
}
