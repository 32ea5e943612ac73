//! A history audit from end to end: the command against a SAF-T, then its pages and its workbook.

use anyhow::{Result, ensure};
use faturista::fiscal::lisbon;
use faturista::sandbox::{BuyerSpec, HeldDocument, LineSpec, SaftFile, SaleSpec, Service};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::Scale;
use crate::console::{Console, values_after};
use crate::firm::{Firm, Provider, today};
use crate::process::run;
use crate::report::{Report, Times, timed};

pub const ROUTES: [&str; 2] = ["/companies/{slug}/history/list", "/companies/{slug}/history/workbook"];
const PAGE: &str = "/companies/c001/history";
const PAYMENTS: usize = 20_000;
const DAYS: usize = 360;
/// One payment in this many was never invoiced.
const UNINVOICED_EVERY: usize = 20;
const RUNS: usize = 5;

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    audit(report, scale.tenth().of(PAYMENTS))?;
    audit(report, scale.of(PAYMENTS))
}

fn audit(report: &mut Report, payments: usize) -> Result<()> {
    let firm = Firm::new(1, Provider::InvoiceXpress)?;
    let from = today() - 365.days();
    let to = today() - 1.day();
    let file = firm.location.data_dir.join("saft.xml");
    std::fs::write(&file, SaftFile::new("599999993", from, to, sell(&firm, from, payments)?).bytes())?;
    let server = firm.serve()?;

    let [from, to, file] = [from.to_string(), to.to_string(), file.display().to_string()];
    let arguments = ["history", "--company", "c001", "--from", &from, "--to", &to, "--saft", &file, "--json"];
    let (time, output) = timed(|| run(firm.faturista(), &arguments))?;
    ensure!(firm.count("SELECT count(*) FROM history_entries")? >= payments, "the audit lacks payments");
    let calls = firm.stripe.faults().total_calls();
    report.figure(
        &format!("`history` of {payments} payments against a SAF-T"),
        format!("{time:.1?}, in {calls} requests to Stripe; peak {:.1} MB", output.peak_memory),
    );

    let console = Console::sign_in(&firm, &server)?;
    let summary = String::from_utf8(console.get(PAGE)?.body)?;
    let lists = values_after(&summary, r#"href=""#).filter(|link| link.contains("/history/list"));
    let mut slowest = 0.0_f64;
    for address in lists.chain([PAGE.to_owned()]) {
        slowest = slowest.max(Times::of(RUNS, || console.get(&address).map(drop))?.percentile(50));
    }
    let workbook = Times::of(RUNS, || console.get(&format!("{PAGE}/workbook")).map(drop))?.percentile(50);
    report.figure("Its slowest page, and its workbook", format!("{slowest:.1} ms and {workbook:.0} ms"));
    report.server_memory("The server's peak memory", &server)?;
    Ok(())
}

/// Makes the payments in Stripe, and returns the invoices that another program issued for them.
fn sell(firm: &Firm, first_day: Date, payments: usize) -> Result<Vec<HeldDocument>> {
    let mut documents = Vec::new();
    for number in 0..payments {
        let day = first_day + ((number * DAYS / payments) as i64).days();
        let name = format!("Cliente de Demonstração {number}");
        let net = 1000 + 100 * (number as i64 % 7);
        let spec = SaleSpec::of([LineSpec::new("Plano mensal", net)]).buyer(BuyerSpec::new(&name));
        firm.clients[0].shop.invoice(&spec.paid_at(lisbon().to_timestamp(day.at(12, 0, 0, 0))?));
        if number % UNINVOICED_EVERY != 0 {
            let mut document = SaftFile::document(&format!("FR WEB/{number}"), day, net * 123 / 100, "Plano mensal");
            document.buyer.name = name;
            documents.push(document);
        }
    }
    Ok(documents)
}
