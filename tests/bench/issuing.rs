//! From a webhook to its document: one at a time through instant services, and a backlog through slow ones.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use faturista::sandbox::{Effect, Event, Fault, Operation, SaleSpec};

use crate::firm::{Client, Firm, Provider, REQUESTS_PER_MINUTE};
use crate::process::{Server, wait_until};
use crate::report::{Report, Times};
use crate::{Scale, dataset};

pub const SERVICE_LATENCY: Duration = Duration::from_millis(200);
pub const BACKLOG_COMPANIES: usize = 30;
const BACKLOG: usize = 10_000;
const SINGLE_PAYMENTS: usize = 500;
const ISSUED: &str = "SELECT count(*) FROM sales WHERE status = 'issued'";

/// Pays a one-line invoice, and gives the time from sending its webhook to the provider's finalising its document.
fn issue_one(server: &Server, client: &Client) -> Result<Duration> {
    let (sale, (finalised, when)) = (client.shop.invoice(&SaleSpec::new()), mpsc::channel());
    let note_the_time = Effect::after(move || _ = finalised.send(Instant::now()));
    client.books.faults().add(Fault::on(Operation::Finalise, note_the_time).times(1));
    let started = Instant::now();
    client.deliver(server, [sale.event("invoice.paid")])?;
    Ok(when.recv_timeout(Duration::from_secs(60)).context("no document was finalised")? - started)
}

pub fn latency(report: &mut Report, scale: Scale) -> Result<()> {
    for (provider, most_calls) in [(Provider::InvoiceXpress, 4), (Provider::TocOnline, 6), (Provider::Moloni, 6)] {
        let calls = time_payments(report, &format!("{provider:?}"), &Firm::new(1, provider)?, scale)?;
        let what = format!("Provider calls for a one-line FR to a returning buyer, {provider:?}");
        report.target(&what, format!("{calls:.2}"), &format!("At most {most_calls}"), calls <= f64::from(most_calls));
    }
    let firm = dataset::open(scale)?;
    firm.database.lock().execute_batch(include_str!("busy_year.sql"))?;
    let sales = firm.count("SELECT count(*) FROM sales WHERE company_id = 1")?;
    time_payments(report, &format!("in a year of {sales} sales"), &firm, scale)?;
    Ok(())
}

/// Gives the provider calls that a payment takes.
fn time_payments(report: &mut Report, case: &str, firm: &Firm, scale: Scale) -> Result<f64> {
    let (server, client, payments) = (firm.serve()?, &firm.clients[0], scale.of(SINGLE_PAYMENTS));
    let issue = |_| issue_one(&server, client).and_then(|time| firm.settle().map(|()| time));
    // A payment dated in the second of the start may be from before it, and gets a wider search.
    std::thread::sleep(Duration::from_secs(1));
    // The first also reads the provider's lists and creates the buyer.
    issue(0)?;
    let calls_before = client.books.faults().total_calls();
    let issued_before = firm.count(ISSUED)?;
    let times = Times((0..payments).map(issue).collect::<Result<_>>()?);
    ensure!(firm.count(ISSUED)? == issued_before + payments, "a payment was not issued");
    let (median, slowest) = (times.percentile(50), times.percentile(99));
    report.target(
        &format!("Webhook to final document, {case}"),
        format!("p50 {median:.1} ms, p99 {slowest:.1} ms"),
        "p50 under 25 ms, p99 under 100 ms",
        median < 25.0 && slowest < 100.0,
    );
    Ok((client.books.faults().total_calls() - calls_before) as f64 / payments as f64)
}

/// Makes the payments, delivers their webhooks with the companies taking turns, and returns when that began.
pub fn queue_payments(server: &Server, clients: &[Client], each: usize) -> Result<Instant> {
    let pay = |client: &Client| client.shop.invoice(&SaleSpec::new()).event("invoice.paid").clone();
    let events: Vec<Event> = clients.iter().cycle().take(each * clients.len()).map(pay).collect();
    let started = Instant::now();
    clients.iter().cycle().zip(&events).try_for_each(|(client, event)| client.deliver(server, [event]))?;
    Ok(started)
}

pub fn backlog(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = Firm::new(BACKLOG_COMPANIES + 1, Provider::InvoiceXpress)?;
    firm.connect(Some(REQUESTS_PER_MINUTE))?;
    let (server, (idle, busy)) = (firm.serve()?, firm.clients.split_first().context("there are companies")?);
    let each = scale.of(BACKLOG).div_ceil(busy.len());
    issue_one(&server, idle)?;
    firm.set_latency(SERVICE_LATENCY);
    let three_payments = || {
        let pause_and_issue = |_| {
            // Lets the reply to the last finalisation arrive.
            std::thread::sleep(SERVICE_LATENCY * 2);
            issue_one(&server, idle)
        };
        anyhow::Ok(Times((0..3).map(pause_and_issue).collect::<Result<_>>()?).percentile(50))
    };
    let alone = three_payments()?;

    let started = queue_payments(&server, busy, each)?;
    let (beside_backlog, finished) = std::thread::scope(|scope| {
        let beside_backlog = scope.spawn(three_payments);
        let issued = format!("{ISSUED} AND company_id > 1");
        let patience = SERVICE_LATENCY * 40 * each as u32 + Duration::from_secs(60);
        let finished =
            wait_until(patience, Duration::from_millis(250), || Ok(firm.count(&issued)? == each * busy.len()));
        let finished = finished.map(|()| started.elapsed());
        (beside_backlog.join().expect("the thread does not panic"), finished)
    });
    let (beside_backlog, took) = (beside_backlog?, finished?.as_secs_f64());

    // A company's provider calls go one after another, and no faster than its limit.
    let calls = busy.iter().map(|client| client.books.faults().total_calls()).max().unwrap_or_default();
    let least = calls as f64 * SERVICE_LATENCY.as_secs_f64().max(60.0 / REQUESTS_PER_MINUTE as f64);
    let share = 100.0 * least / took;
    report.target(
        &format!(
            "Backlog of {} payments over {} companies, services answering in 200 ms",
            each * busy.len(),
            busy.len()
        ),
        format!("{share:.0}%: {took:.1} s, where {calls} calls in a row take {least:.1} s"),
        "90% of what the calls allow",
        share >= 90.0,
    );
    report.target(
        "A new payment of an idle company meanwhile",
        format!("{beside_backlog:.0} ms, against {alone:.0} ms with no backlog"),
        "Not delayed (within 10%)",
        beside_backlog <= alone * 1.1,
    );
    report.server_memory("Peak memory during the backlog", &server)?;
    Ok(())
}
