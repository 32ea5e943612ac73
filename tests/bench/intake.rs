//! Durable intake, on an empty database and on the large one while the worker is busy.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::firm::{Firm, Provider};
use crate::flood::{CONNECTIONS, Flood, flood};
use crate::issuing::{BACKLOG_COMPANIES, SERVICE_LATENCY, queue_payments};
use crate::process::Server;
use crate::report::{Report, timed};
use crate::{Scale, dataset};

const SECONDS: usize = 10;
/// More than a company can work off during the flood.
const PAYMENTS_EACH: usize = 30;

/// Checks that every acknowledged event was filed, and gives how long after the flood that took.
fn flood_of(firm: &Firm, server: &Server, scale: Scale) -> Result<(Flood, Duration)> {
    let events = || firm.count("SELECT count(*) FROM events");
    let before = events()?;
    let flood = flood(server, &firm.clients[0], Duration::from_secs(scale.of(SECONDS) as u64))?;
    let (filing, ()) = timed(|| firm.await_filing())?;
    ensure!(events()? - before == flood.times.0.len() - flood.refused, "an acknowledged event is not in the database");
    Ok((flood, filing))
}

fn figures(flood: &Flood, filing: Duration) -> String {
    let Flood { per_second, times, refused } = flood;
    let p99 = times.percentile(99);
    format!("{per_second:.0} a second, p99 {p99:.1} ms, {refused} non-2xx; all filed {filing:.1?} later")
}

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = Firm::new(1, Provider::InvoiceXpress)?;
    firm.set_latency(SERVICE_LATENCY);
    let (empty, filing) = flood_of(&firm, &firm.serve()?, scale)?;
    report.target(
        &format!("Durable intake, {CONNECTIONS} connections"),
        figures(&empty, filing),
        "No non-2xx",
        empty.refused == 0,
    );

    let firm = dataset::open(scale)?;
    let server = firm.serve()?;
    firm.set_latency(SERVICE_LATENCY);
    queue_payments(&server, &firm.clients[1..=BACKLOG_COMPANIES], PAYMENTS_EACH)?;
    let calls = || firm.clients.iter().map(|client| client.books.faults().total_calls()).sum::<usize>();
    let calls_before = calls();
    let (busy, filing) = flood_of(&firm, &server, scale)?;
    let share = 100.0 * busy.per_second / empty.per_second;
    report.target(
        &format!("The same with {} sales stored and the worker busy", scale.of(dataset::SALES)),
        format!("{share:.0}%: {}; {} provider calls meanwhile", figures(&busy, filing), calls() - calls_before),
        "60% of the empty rate; p99 under 12 ms",
        share >= 60.0 && busy.times.percentile(99) < 12.0 && busy.refused == 0,
    );
    report.server_memory("Peak memory under that load", &server)?;
    Ok(())
}
