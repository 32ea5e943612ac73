//! The server's memory under each load and under all at once, while Stripe goes on delivering.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use faturista::sandbox::SaleSpec;
use strum::IntoEnumIterator;

use crate::console::Console;
use crate::firm::{Firm, workplace};
use crate::flood::flood;
use crate::loads::{Load, Target};
use crate::process::{Process, Server};
use crate::report::{Report, Times, timed};
use crate::{Scale, dataset};

const MAX_MB: f64 = 120.0;
/// The size to which SQLite cuts the log back.
const MAX_LOG_MB: f64 = 67.2;
const FLOOD_SECONDS: usize = 10;
/// Longer than the server takes to give freed memory back.
const REST_SECONDS: usize = 3;
const SAMPLE_EVERY: Duration = Duration::from_millis(2);
const DELIVER_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Deliveries {
    times: Times,
    refused: usize,
}

pub fn measure(report: &mut Report, scale: Scale, cgroup: Option<&Path>) -> Result<()> {
    for load in Load::iter() {
        under(report, &load.to_string(), &[load], scale, cgroup)?;
    }
    under(report, "All of those at once", &Load::iter().collect::<Vec<_>>(), scale, cgroup)?;
    log_beside_a_stalled_listing(report, scale)
}

fn under(report: &mut Report, what: &str, loads: &[Load], scale: Scale, cgroup: Option<&Path>) -> Result<()> {
    let firm = dataset::open(scale.tenth())?;
    let mut command = firm.faturista();
    command.env("FATURISTA_TRUSTED_PROXIES", "127.0.0.1").stderr(File::create(workplace()?.join("server.log"))?);
    let server = Server::start(command, cgroup)?.without_keep_alive();
    let console = Console::sign_in(&firm, &server)?;
    let target = &Target { firm: &firm, server: &server, console: &console, scale };
    let before = server.anonymous_memory()?;
    let (peak, deliveries) = thread::scope(|scope| {
        let running: Vec<_> = loads.iter().map(|&load| scope.spawn(move || target.apply(load))).collect();
        let watched = watch(&firm, &server, || running.iter().all(ScopedJoinHandle::is_finished));
        for thread in running {
            thread.join().expect("a load does not panic")?;
        }
        watched
    })?;
    thread::sleep(Duration::from_secs(scale.of(REST_SECONDS) as u64));
    let after = server.anonymous_memory()?;
    let resident = server.peak_memory()?;
    let Deliveries { times, refused } = deliveries;
    report.target(
        what,
        format!(
            "Peak {resident:.0} MB; anonymous {before:.0} MB before, {peak:.0} at its peak, {after:.0} after; \
             {refused} of {} webhooks refused, the slowest answered in {:.0} ms",
            times.0.len(),
            times.percentile(100)
        ),
        "Under 120 MB; every webhook answered",
        resident < MAX_MB && refused == 0,
    );
    Ok(())
}

/// Gives the peak of anonymous memory in MB, and what became of the webhooks sent meanwhile.
fn watch(firm: &Firm, server: &Server, is_over: impl Fn() -> bool + Sync) -> Result<(f64, Deliveries)> {
    thread::scope(|scope| {
        let delivering = scope.spawn(|| deliver_until(firm, server, &is_over));
        let mut peak = server.anonymous_memory()?;
        while !is_over() {
            peak = peak.max(server.anonymous_memory()?);
            thread::sleep(SAMPLE_EVERY);
        }
        Ok((peak, delivering.join().expect("delivering does not panic")?))
    })
}

fn deliver_until(firm: &Firm, server: &Server, is_over: impl Fn() -> bool) -> Result<Deliveries> {
    let client = firm.clients.last().context("the firm has companies")?;
    let mut deliveries = Deliveries::default();
    loop {
        let sale = client.shop.invoice(&SaleSpec::new());
        let (time, delivered) = timed(|| Ok(client.deliver(server, [sale.event("invoice.paid")])))?;
        deliveries.times.0.push(time);
        deliveries.refused += usize::from(delivered.is_err());
        if is_over() {
            return Ok(deliveries);
        }
        thread::sleep(DELIVER_EVERY);
    }
}

fn log_beside_a_stalled_listing(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = dataset::open(scale.tenth())?;
    let server = firm.serve()?;
    let mut command = firm.faturista();
    command.args(["sales", "list", "--company", "c001", "--json"]).stdout(Stdio::piped());
    let mut listing = Process(command.spawn()?);
    listing.0.stdout.as_mut().context("its output is piped")?.read_exact(&mut [0])?;

    let flood = flood(&server, &firm.clients[0], Duration::from_secs(scale.of(FLOOD_SECONDS) as u64))?;
    let megabytes = firm.location.database().with_extension("db-wal").metadata()?.len() as f64 / 1e6;
    report.target(
        "The write-ahead log, beside a `sales list` that nobody reads",
        format!("{megabytes:.0} MB after {} webhooks", flood.times.0.len()),
        "Bounded",
        megabytes < MAX_LOG_MB,
    );
    Ok(())
}
