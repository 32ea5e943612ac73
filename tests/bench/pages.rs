//! Start-up, idle memory, and the time of every page, search, API call and `status` on the large database.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use faturista::actions::tokens;
use faturista::fiscal::Period;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::Sale;
use strum::IntoEnumIterator;

use crate::console::{Console, page_routes};
use crate::dataset::last_month;
use crate::files::DOWNLOADS;
use crate::firm::{ACTOR, Firm};
use crate::process::{Server, run};
use crate::report::{Report, Times};
use crate::{Scale, dataset};

/// Stripe sends a person there with a code that works once.
const CONNECT_RETURN: [&str; 2] = ["/connect/return", "/companies/{slug}/setup/stripe/connected"];
const RUNS: usize = 40;
const STARTS: usize = 5;
const TARGET_MS: f64 = 20.0;

/// By name, the p95 in milliseconds.
type Timings = BTreeMap<String, f64>;

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = dataset::open(scale)?;
    let start_up = Times((0..STARTS).map(|_| Ok(firm.serve()?.start_up)).collect::<Result<_>>()?).percentile(50);
    report.target("Start-up on the large database", format!("{start_up:.0} ms"), "Under 200 ms", start_up < 200.0);
    let server = firm.serve()?;
    std::thread::sleep(Duration::from_secs(2));
    let idle = server.memory()?;
    report.target(
        "Memory when idle",
        format!("{idle:.1} MB, {:.1} MB without mapped files", server.anonymous_memory()?),
        "Under 25 MB",
        idle < 25.0,
    );

    let full = time_everything(&firm, &server, scale)?;
    report.server_memory("Peak memory while serving every page", &server)?;
    drop((server, firm));
    let firm = dataset::open(scale.tenth())?;
    let tenth = time_everything(&firm, &firm.serve()?, scale)?;

    let (slowest, time) = full.iter().max_by(|a, b| a.1.total_cmp(b.1)).context("something was timed")?;
    let missed = full.values().filter(|time| **time >= TARGET_MS).count();
    report.target(
        &format!("Every page, search, API call and `status`, with {} sales", scale.of(dataset::SALES)),
        format!("{} of {} within the target; the slowest is {slowest}, {time:.1} ms", full.len() - missed, full.len()),
        &format!("p95 under {TARGET_MS} ms"),
        missed == 0,
    );
    let growth = full.values().sum::<f64>() / tenth.values().sum::<f64>();
    report.figure("The same, against a tenth of the sales and open items", format!("{growth:.1} times as long in all"));
    let row = |(name, time): (&String, &f64)| format!("| {name} | {time:.1} | {:.1} |\n", tenth[name]);
    let rows: String = full.iter().map(row).collect();
    report.details.push(format!("| Request | p95 in ms | With a tenth of the data |\n|---|---:|---:|\n{rows}"));
    Ok(())
}

fn time_everything(firm: &Firm, server: &Server, scale: Scale) -> Result<Timings> {
    let (sales, console) = (firm.trade(server)?, Console::sign_in(firm, server)?);
    let mut timings = Timings::new();
    // A name that has several addresses gets the slowest.
    let mut time = |name: String, request: &dyn Fn() -> Result<()>| {
        let time = Times::of(scale.of(RUNS), request)?.percentile(95);
        let slowest = timings.entry(name).or_default();
        *slowest = slowest.max(time);
        anyhow::Ok(())
    };

    let untimed = [&DOWNLOADS[..], &crate::returns::DOWNLOADS, &crate::history::ROUTES, &CONNECT_RETURN].concat();
    let routes: Vec<_> = page_routes().into_iter().filter(|route| !untimed.contains(route)).collect();
    // The busy month has a target of its own, as have that company's returns.
    let [close, books] = ["close", "books"].map(|part| format!("/companies/c001/{part}/{}", last_month()));
    let mut unreached = Vec::new();
    for (route, addresses) in console.walk(&routes, &seeds(&sales), &[&close, &books, "/companies/c001/returns/"])? {
        if addresses.is_empty() {
            unreached.push(route);
        }
        addresses.iter().try_for_each(|address| time(format!("`{route}`"), &|| console.get(address).map(drop)))?;
    }

    ensure!(unreached.is_empty(), "no link leads to {unreached:?}: add an address for each to `seeds`");

    let csrf = console.csrf_token()?;
    let old: String = firm.database.lock().query_row("SELECT number FROM documents", [], |row| row.get(0))?;
    let searches = [
        ("a Stripe id", &*sales[0].id),
        ("a document number", &old),
        ("a NIF", "123456789"),
        ("an e-mail address", "rita@example.com"),
        ("a name", "Rita Exemplo"),
        ("something absent", "ninguém"),
    ];
    for (name, text) in searches {
        time(format!("Search for {name}"), &|| console.search("/search", &csrf, text))?;
    }

    time("Search for a subscription".into(), &|| console.search("/search/subscriptions", &csrf, "conta-1"))?;

    let company = firm.app.company_by_slug(&firm.clients[0].slug).expect("the company exists").id;
    let bearer = format!(
        "Bearer {}",
        tokens::create(&firm.app, ACTOR, company, "site", false).expect("the name is free").expose()
    );
    let [subscription, customer] =
        [&sales[4].subscription, &sales[4].customer].map(|id| id.clone().unwrap_or_default());
    for (call, id) in [
        ("subscriptions", ""),
        ("subscriptions?customer={id}", &customer),
        ("subscriptions?client_reference_id={id}", "conta-1"),
        ("subscriptions/{id}", &subscription),
        ("payments/{id}", &sales[0].id),
    ] {
        let path = format!("/api/v1/{}", call.replace("{id}", id));
        time(format!("`/api/v1/{call}`"), &|| server.send("GET", &path, &[("Authorization", &bearer)], "").map(drop))?;
    }

    time("`faturista status`".into(), &|| run(firm.faturista(), &["status", "--json"]).map(drop))?;
    Ok(timings)
}

/// The sales that Stripe knows, the largest company's pages, and what only a form leads to.
fn seeds(sales: &[Sale]) -> Vec<String> {
    let sales = sales.iter().map(|sale| format!("/companies/c001/sales/{}", sale.id));
    let (month, day) = (last_month().plus(-1), last_month().plus(-60).first_day());
    let filters = SaleStatus::iter().map(|state| format!("state={state}")).chain([format!("from={day}&to={day}")]);
    let lists = filters.flat_map(|filter| [format!("/sales?{filter}"), format!("/sales?company=c001&{filter}")]);
    let of_company =
        ["/", "/sales", "/subscriptions", "/events", "/settings/audit"].map(|page| format!("{page}?company=c001"));
    let returns = format!("/companies/c002/returns/{}", Period::quarter_of(last_month().plus(-3).first_day()));
    let others = [
        format!("/companies/c001/close/{month}"),
        format!("/companies/c001/close/{}/reopen", dataset::signed_month()),
        // A small database may have no figure that links to a table.
        format!("{returns}/table?table=fields"),
        returns,
        "/companies/c001".into(),
        "/companies/c001/drafts".into(),
        "/companies/c001/setup/regime-rules".into(),
        "/".into(),
        "/search".into(),
        "/server/problems".into(),
        "/server/queue?topic=finding:job_failed".into(),
    ];
    sales.chain(of_company).chain(others).chain(lists).collect()
}
