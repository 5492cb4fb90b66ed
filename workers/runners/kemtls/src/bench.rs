//! A case, set up and ready to be measured.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use pqlab_crypto::random;
use pqlab_harness::{Bench, Details, Recorder, Slice};

use crate::endpoint::{self, Client, Server};
use crate::exchange::Outcome;
use crate::network::{model, unless_lost};
use crate::peer::Peer;
use crate::settings::{Factors, Network, Shape};
use crate::{details, load, metrics, system};

const REHEARSAL_PAGE: usize = 1024;
const INSTANT: Shape = Shape { rtt: Duration::ZERO, bandwidth_kbps: None, loss: 0.0, initcwnd: 10 };

pub struct Handshakes {
    factors: Factors,
    /// One for each client of a load test.
    clients: Vec<Client>,
    server: Counterpart,
    /// The evidence that the case works, should the network fail every counted exchange.
    rehearsed_rightly: bool,
}

enum Counterpart {
    Modelled(Server),
    Real(Box<Peer>),
}

impl Handshakes {
    pub fn new(factors: Factors, seed: u64) -> Result<Self> {
        system::prepare_thread(seed);
        let (client, mut server) = if factors.network == Network::Model {
            let (client, server) = endpoint::pair(&factors.handshake)?;
            (client, Counterpart::Modelled(server))
        } else {
            let (peer, client) = Peer::set_up(&factors, seed)?;
            (client, Counterpart::Real(peer.into()))
        };
        // The first fills the cache or gets a ticket. The second warms the code that then runs.
        let mut rehearsed_rightly = server.rehearse(&client)? && server.rehearse(&client)?;
        let mut clients = vec![client; factors.clients.max(1)];
        for client in &mut clients[1..] {
            if let Some(separate) = client.separate(factors.handshake.protocol) {
                rehearsed_rightly &= server.rehearse(&separate)?;
                *client = separate;
            }
        }
        Ok(Self { factors, clients, server, rehearsed_rightly })
    }

    fn sample(&mut self, out: &mut Recorder) -> Result<()> {
        let (factors, client) = (&self.factors, &self.clients[0]);
        let (outcome, lost) = self.server.fetch(client, factors)?;
        let on = |metric| metrics::on(factors.network, metric, "count");
        match &outcome {
            Some(outcome) => metrics::record(out, factors, outcome),
            // The failure may have used up the ticket.
            None => self.rehearsed_rightly &= self.server.rehearse(client)?,
        }
        out.record(on("failures"), f64::from(outcome.is_none()));
        if let Some(lost) = lost {
            out.record(on("packets_lost"), lost as f64);
        }
        Ok(())
    }
}

impl Counterpart {
    /// An uncounted exchange that does not cross the link. Says whether its page was right.
    fn rehearse(&mut self, client: &Client) -> Result<bool> {
        let outcome = match self {
            Self::Real(peer) => peer.rehearse(client, REHEARSAL_PAGE)?,
            Self::Modelled(server) => {
                model::fetch(client, server, REHEARSAL_PAGE, INSTANT, Duration::MAX)?
                    .0
                    .context("the handshake stalled")?
            }
        };
        Ok(outcome.report.page_is_right)
    }

    /// The outcome unless the network failed it, and the packets lost if the link is ours.
    fn fetch(&self, client: &Client, factors: &Factors) -> Result<(Option<Outcome>, Option<u64>)> {
        let size = factors.response_bytes;
        match self {
            Self::Modelled(server) => {
                let (outcome, lost) =
                    model::fetch(client, server, size, factors.shape()?, factors.deadline()?)?;
                Ok((outcome, Some(lost)))
            }
            Self::Real(peer) => {
                let outcome = unless_lost(peer.route.fetch(client, size))?;
                Ok((outcome, peer.route.link.as_ref().map(|link| link.take_lost()).transpose()?))
            }
        }
    }
}

impl Bench for Handshakes {
    fn inspect(&mut self) -> Result<Details> {
        let mut details = details::inspect(&self.factors.handshake)?;
        if let Counterpart::Real(peer) = &mut self.server {
            let congestion_control = peer.hold(0)?;
            peer.release()?;
            details.notes.push(format!("The server's TCP used {congestion_control}."));
            if let Some(address) = &self.factors.peer {
                details.notes.push(format!("The server ran at {address}, on {}.", peer.code));
            }
        }
        Ok(details)
    }

    fn measure(&mut self, slice: &Slice, out: &mut Recorder) -> Result<()> {
        random::reseed(slice.seed);
        match (slice.operation.as_str(), &mut self.server) {
            ("handshake", Counterpart::Modelled(_)) => out.repeat(slice, |out| self.sample(out))?,
            ("handshake", Counterpart::Real(peer)) => {
                peer.hold(slice.seed)?;
                out.repeat(slice, |out| self.sample(out))?;
                if let Counterpart::Real(peer) = &mut self.server {
                    peer.release()?;
                }
            }
            ("load", Counterpart::Real(peer)) => {
                let mut seed = slice.seed;
                out.repeat(slice, |out| {
                    seed = seed.wrapping_add(1 << 32);
                    load::run(out, &self.factors, peer, &self.clients, seed)
                })?;
            }
            (other, _) => bail!("this case has no operation {other}"),
        }
        out.check_that("the uncounted exchanges gave the right page", self.rehearsed_rightly);
        Ok(())
    }
}
