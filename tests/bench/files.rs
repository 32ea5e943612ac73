//! The busy month's close and workbook, and the exports of the largest company.

use anyhow::{Result, ensure};

use crate::console::Console;
use crate::dataset::last_month;
use crate::process::run;
use crate::report::{Report, Times, timed};
use crate::{Scale, dataset};

/// The console's routes that answer with a file.
pub const DOWNLOADS: [&str; 3] = [WORKBOOK, CSV, EXPORT];
const MONTH: &str = "/companies/{slug}/close/{month}";
const STATEMENT: &str = "/companies/{slug}/books/{month}";
const CSV: &str = "/companies/{slug}/close/{month}/csv";
const WORKBOOK: &str = "/companies/{slug}/close/{month}/workbook";
const EXPORT: &str = "/sales.csv";
const RUNS: usize = 5;
/// SQLite's page cache and the buffers fill up; a list that was held in memory would take ten times as much.
pub const FLAT_WITHIN_MB: f64 = 5.0;

struct Export {
    what: &'static str,
    sales: usize,
    seconds: f64,
    peak_memory: f64,
}

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let (firm, month) = (dataset::open(scale)?, last_month().to_string());
    let sales = firm.count(&format!("SELECT count(*) FROM sales WHERE company_id = 1 AND paid_on LIKE '{month}%'"))?;
    let server = firm.serve()?;
    let console = Console::sign_in(&firm, &server)?;
    let mut time = |what: &str, action: &dyn Fn() -> Result<()>| {
        let time = Times::of(RUNS, action)?.percentile(50);
        report.target(
            &format!("{what} for a month of {sales} sales"),
            format!("{time:.0} ms"),
            "Under 1 s",
            time < 1000.0,
        );
        anyhow::Ok(())
    };
    time("`close`", &|| run(firm.faturista(), &["close", "--company", "c001", "--month", &month, "--json"]).map(drop))?;
    for (what, route) in [
        ("The close's page", MONTH),
        ("The statement's page", STATEMENT),
        ("The journal's page", &format!("{STATEMENT}/journal")),
        ("The owner's summary", &format!("{STATEMENT}/summary")),
        ("The workbook", WORKBOOK),
        ("The CSV of payments", &format!("{CSV}?table=payments")),
    ] {
        time(what, &|| console.get(&route.replace("{slug}", "c001").replace("{month}", &month)).map(drop))?;
    }
    report.server_memory("Peak memory while making them", &server)?;
    drop((server, firm));

    for (full, tenth) in exports(scale)?.into_iter().zip(exports(scale.tenth())?) {
        report.target(
            &format!("{} of {} sales", full.what, full.sales),
            format!("{:.2} s, peak {:.1} MB; {:.1} MB for a tenth", full.seconds, full.peak_memory, tenth.peak_memory),
            "Streamed; memory flat",
            full.peak_memory - tenth.peak_memory < FLAT_WITHIN_MB,
        );
    }
    Ok(())
}

fn exports(scale: Scale) -> Result<[Export; 2]> {
    let firm = dataset::open(scale)?;
    let (server, sales) = (firm.serve()?, firm.count("SELECT count(*) FROM sales WHERE company_id = 1")?);
    let console = Console::sign_in(&firm, &server)?;
    let (csv_time, csv) = timed(|| console.get(&format!("{EXPORT}?company=c001")))?;
    ensure!(csv.body.iter().filter(|byte| **byte == b'\n').count() > sales, "the export lacks sales");
    let (list_time, list) = timed(|| run(firm.faturista(), &["sales", "list", "--company", "c001", "--json"]))?;
    ensure!(list.bytes > 100 * sales, "the list lacks sales");
    Ok([
        Export { what: "CSV export", sales, seconds: csv_time.as_secs_f64(), peak_memory: server.peak_memory()? },
        Export { what: "`sales list`", sales, seconds: list_time.as_secs_f64(), peak_memory: list.peak_memory },
    ])
}
