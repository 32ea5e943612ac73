//! Durable intake, on an empty database and on the large one while the worker is busy.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::firm::{Firm, Provider};
use crate::flood::{CONNECTIONS, Flood, flood};
use crate::issuing::{BACKLOG_COMPANIES, SERVICE_LATENCY, queue_payments};
use crate::process::Server;
use crate::report::Report;
use crate::{Scale, dataset};

const SECONDS: usize = 10;
/// More than a company can work off during the flood.
const PAYMENTS_EACH: usize = 30;

/// Checks that every acknowledged event was stored.
fn flood_of(firm: &Firm, server: &Server, scale: Scale) -> Result<Flood> {
    let events = || firm.count("SELECT count(*) FROM events");
    let before = events()?;
    let flood = flood(server, &firm.clients[0], Duration::from_secs(scale.of(SECONDS) as u64))?;
    ensure!(events()? - before == flood.times.0.len() - flood.refused, "an acknowledged event is not in the database");
    Ok(flood)
}

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = Firm::new(1, Provider::InvoiceXpress)?;
    firm.set_latency(SERVICE_LATENCY);
    let empty = flood_of(&firm, &firm.serve()?, scale)?;
    let figures = |flood: &Flood| {
        format!("{:.0} a second, p99 {:.1} ms, {} non-2xx", flood.per_second, flood.times.percentile(99), flood.refused)
    };
    report.target(
        &format!("Durable intake, {CONNECTIONS} connections"),
        figures(&empty),
        "No non-2xx",
        empty.refused == 0,
    );

    let firm = dataset::open(scale)?;
    let server = firm.serve()?;
    firm.set_latency(SERVICE_LATENCY);
    queue_payments(&server, &firm.clients[1..=BACKLOG_COMPANIES], PAYMENTS_EACH)?;
    let calls = || firm.clients.iter().map(|client| client.books.faults().total_calls()).sum::<usize>();
    let calls_before = calls();
    let busy = flood_of(&firm, &server, scale)?;
    let share = 100.0 * busy.per_second / empty.per_second;
    report.target(
        &format!("The same with {} sales stored and the worker busy", scale.of(dataset::SALES)),
        format!("{share:.0}%: {}; {} provider calls meanwhile", figures(&busy), calls() - calls_before),
        "60% of the empty rate; p99 under 25 ms",
        share >= 60.0 && busy.times.percentile(99) < 25.0 && busy.refused == 0,
    );
    let peak = server.peak_memory()?;
    report.target("Peak memory under that load", format!("{peak:.1} MB"), "Under 60 MB", peak < 60.0);
    Ok(())
}
