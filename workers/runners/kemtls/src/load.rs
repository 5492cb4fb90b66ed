//! Many clients at once, each making one connection after another.

use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pqlab_harness::{Metric, Recorder};

use crate::endpoint::Client;
use crate::exchange::Outcome;
use crate::metrics::{self, PAGE_IS_RIGHT};
use crate::network::unless_lost;
use crate::peer::{Peer, Route};
use crate::settings::Factors;
use crate::system;

/// What is kept of an exchange: a long run has millions.
struct Completed {
    to_send: Duration,
    to_response: Duration,
    bytes_up: u32,
    bytes_down: u32,
}

#[derive(Default)]
struct Tally {
    completed: Vec<Completed>,
    failures: u64,
    wrong_pages: u64,
}

/// One sample: a run of `duration`, and then the time that the last connections need to finish.
pub fn run(
    out: &mut Recorder,
    factors: &Factors,
    peer: &mut Peer,
    clients: &[Client],
    seed: u64,
) -> Result<()> {
    let duration = factors.duration()?.context("a load test needs a duration")?;
    peer.hold(seed)?;
    let (tallies, elapsed) = stampede(&peer.route, factors, clients, duration, seed)?;
    let usage = peer.release()?;

    let completed: Vec<_> = tallies.iter().flat_map(|tally| &tally.completed).collect();
    let on = |metric, unit| metrics::on(factors.network, metric, unit);
    out.check_that(PAGE_IS_RIGHT, tallies.iter().all(|tally| tally.wrong_pages == 0));
    out.record(on("handshakes_per_second", "1/s"), completed.len() as f64 / elapsed.as_secs_f64());
    out.record(on("handshakes", "count"), completed.len() as f64);
    out.record(on("failures", "count"), tallies.iter().map(|tally| tally.failures as f64).sum());
    out.record(on("server_busy", "ratio"), usage.cpu.div_duration_f64(elapsed));
    if let Some(bytes) = usage.peak_memory {
        out.size("server_memory", bytes as usize);
    }
    if let Some(link) = &peer.route.link {
        out.record(on("packets_lost", "count"), link.take_lost()? as f64);
    }
    let mut median = |metric, value: fn(&Completed) -> f64| {
        let mut values: Vec<_> = completed.iter().map(|each| value(each)).collect();
        values.sort_by(f64::total_cmp);
        if let Some(middle) = values.get(values.len() / 2) {
            out.record(metric, *middle);
        }
    };
    median(on("time_to_send", "ns"), |each| each.to_send.as_nanos() as f64);
    median(on("time_to_response", "ns"), |each| each.to_response.as_nanos() as f64);
    median(Metric::new("bytes_up", "B"), |each| each.bytes_up.into());
    median(Metric::new("bytes_down", "B"), |each| each.bytes_down.into());
    Ok(())
}

fn stampede(
    route: &Route,
    factors: &Factors,
    clients: &[Client],
    duration: Duration,
    seed: u64,
) -> Result<(Vec<Tally>, Duration)> {
    let start = OnceLock::<Instant>::new();
    thread::scope(|scope| {
        let threads = clients.iter().zip(seed << 12..).map(|(client, seed)| {
            let start = &start;
            thread::Builder::new().spawn_scoped(scope, move || {
                // The measuring CPU is the server's.
                system::leave_the_measuring_cpu();
                system::prepare_thread(seed);
                let end = *start.wait() + duration;
                let mut tally = Tally::default();
                // Every client connects at least once, however late it wakes.
                loop {
                    tally.add(unless_lost(route.fetch(client, factors.response_bytes))?, factors);
                    if Instant::now() >= end {
                        return anyhow::Ok(tally);
                    }
                }
            })
        });
        let threads: Result<Vec<_>, _> = threads.collect();
        let start = start.get_or_init(Instant::now);
        let threads = threads.context("cannot start a thread for each client")?.into_iter();
        let tallies = threads.map(|thread| thread.join().expect("a client does not panic"));
        Ok((tallies.collect::<Result<_>>()?, start.elapsed()))
    })
}

impl Tally {
    fn add(&mut self, outcome: Option<Outcome>, factors: &Factors) {
        self.wrong_pages += u64::from(outcome.as_ref().is_some_and(|o| !o.report.page_is_right));
        // A failure also costs the ticket, and the full handshake after it is not what was asked.
        match outcome.filter(|o| o.report.abbreviated == factors.handshake.protocol.abbreviates()) {
            None => self.failures += 1,
            Some(Outcome { sent, answered, report }) => self.completed.push(Completed {
                to_send: sent.elapsed,
                to_response: answered.elapsed,
                bytes_up: report.client.bytes as u32,
                bytes_down: report.server.bytes as u32,
            }),
        }
    }
}
