//! The VAT returns of a busy quarter, and the whole firm's download.

use std::io::{BufRead, BufReader, Cursor};

use anyhow::{Context, Result, ensure};
use faturista::close::returns::Returns;
use faturista::fiscal::Period;
use faturista::fiscal::returns::ListedBuyer;
use faturista::store::DocumentId;
use faturista::store::returns::buyers;
use rusqlite::params;
use zip::ZipArchive;

use crate::console::{Console, values_after};
use crate::dataset::last_month;
use crate::files::FLAT_WITHIN_MB;
use crate::firm::{Firm, today};
use crate::process::run;
use crate::report::{Report, Times, timed};
use crate::{Scale, dataset};

/// The routes of the returns and the books that answer with a file.
pub const DOWNLOADS: [&str; 5] = [
    "/companies/{slug}/returns/{period}/workbook",
    "/companies/{slug}/returns/{period}/csv",
    "/companies/{slug}/books/{month}/workbook",
    "/companies/{slug}/books/{month}/csv",
    FIRM_DOWNLOAD,
];
const FIRM_DOWNLOAD: &str = "/close/download";
const QUARTER_SALES: usize = 30_000;
const EU_BUYERS: i64 = 500;
const RUNS: usize = 5;

struct Download {
    sales: usize,
    megabytes: f64,
    seconds: f64,
    peak_memory: f64,
}

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    busy_quarter(report, scale)?;
    let (full, tenth) = (download(scale)?, download(scale.tenth())?);
    report.target(
        &format!("The download of {} companies for a quarter of {} sales", dataset::COMPANIES, full.sales),
        format!(
            "{:.1} MB in {:.1} s, peak {:.1} MB; {:.1} MB for a tenth",
            full.megabytes, full.seconds, full.peak_memory, tenth.peak_memory
        ),
        "Streamed; memory flat",
        full.peak_memory - tenth.peak_memory < FLAT_WITHIN_MB,
    );
    Ok(())
}

/// From a server that has done nothing else, so that its peak is the download's.
fn download(scale: Scale) -> Result<Download> {
    let firm = dataset::open(scale)?;
    let quarter = Period::quarter_of(last_month().last_day());
    let (first, last) = (quarter.first_day(), quarter.last_day());
    let sales = firm.count(&format!("SELECT count(*) FROM sales WHERE tax_point BETWEEN '{first}' AND '{last}'"))?;
    let server = firm.serve()?;
    let console = Console::sign_in(&firm, &server)?;
    let (time, answer) = timed(|| console.get(&format!("{FIRM_DOWNLOAD}?period={quarter}")))?;
    let peak_memory = server.peak_memory()?;

    let mut zip = ZipArchive::new(Cursor::new(&answer.body))?;
    let workbooks = zip.file_names().flatten().filter(|name| name.ends_with(".xlsx")).count();
    ensure!(workbooks >= dataset::COMPANIES, "the download lacks companies");
    let statement = zip.by_name(&format!("c001/c001-{}-extrato-eur.csv", last_month()))?;
    ensure!(BufReader::new(statement).lines().count() > scale.of(dataset::MONTH_SALES), "a statement lacks movements");
    Ok(Download { sales, megabytes: answer.body.len() as f64 / 1e6, seconds: time.as_secs_f64(), peak_memory })
}

fn busy_quarter(report: &mut Report, scale: Scale) -> Result<()> {
    let firm = dataset::open(scale)?;
    let quarter = Period::quarter_of(today()).plus(-1);
    let sales = fill(&firm, quarter, scale.of(QUARTER_SALES))?;
    let company = firm.app.directory().by_slug("c001").context("the largest company")?.clone();
    let lines = firm.app.store.read(|db| Returns::of(db, &company, quarter))?.lines;
    ensure!(!lines.oss.is_empty() && !lines.recapitulative.is_empty(), "the quarter lacks sales abroad");

    let server = firm.serve()?;
    let console = Console::sign_in(&firm, &server)?;
    let home = format!("/companies/c001/returns/{quarter}");
    let page = String::from_utf8(console.get(&home)?.body)?;
    let figure =
        values_after(&page, r#"href=""#).find(|link| link.contains("?figure=")).context("a figure is linked")?;
    let mut time = |what: &str, action: &dyn Fn() -> Result<()>| {
        let time = Times::of(RUNS, action)?.percentile(50);
        report.target(
            &format!("{what} for a quarter of {sales} sales"),
            format!("{time:.0} ms"),
            "Under 1 s",
            time < 1000.0,
        );
        anyhow::Ok(())
    };
    let period = quarter.to_string();
    time("`returns`", &|| {
        run(firm.faturista(), &["returns", "--company", "c001", "--period", &period, "--json"]).map(drop)
    })?;
    for (what, address) in [
        ("The returns' page", home.clone()),
        ("The returns' workbook", format!("{home}/workbook")),
        ("A figure's documents", figure),
    ] {
        time(what, &|| console.get(&address).map(drop))?;
    }
    Ok(())
}

/// Moves the largest company's earlier sales into the quarter until it has `wanted`, and returns how many it has.
/// A fifth of them get Spanish VAT, and a tenth a reverse charge.
fn fill(firm: &Firm, quarter: Period, wanted: usize) -> Result<usize> {
    let (first, last) = (quarter.first_day(), quarter.last_day());
    let in_quarter = format!("FROM sales WHERE company_id = 1 AND tax_point BETWEEN '{first}' AND '{last}'");
    let count = format!("SELECT count(*) {in_quarter}");
    let lacking = wanted.saturating_sub(firm.count(&count)?);
    let abroad: Vec<i64> = {
        let database = firm.database.lock();
        database.execute(
            "UPDATE sales SET tax_point = date(?1, (id % 89) || ' days'), arose_at = unixepoch(?1, (id % 89) || ' days') * 1000
             WHERE id IN (SELECT id FROM sales WHERE company_id = 1 AND tax_point < ?1 ORDER BY arose_at DESC LIMIT ?2)",
            params![first.to_string(), lacking as i64],
        )?;
        database.execute_batch(&format!(
            "UPDATE documents SET vat = json_array(json_object('region', 'ES', 'rate', '21', 'net', total - tax, 'tax', tax))
             WHERE sale_id IN (SELECT id {in_quarter} AND id % 10 IN (2, 3));
             UPDATE documents SET tax = 0,
                vat = json_array(json_object('region', 'PT', 'rate', '0', 'exemption', 'M40', 'net', total, 'tax', 0))
             WHERE sale_id IN (SELECT id {in_quarter} AND id % 10 = 4)"
        ))?;
        let mut statement = database.prepare("SELECT id FROM documents WHERE company_id = 1 AND instr(vat, 'M40')")?;
        statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?
    };
    firm.app.store.write(|db| {
        for (index, id) in (0..).zip(abroad) {
            let tax_id = Some(format!("DE{}", 100_000_000 + index % EU_BUYERS));
            buyers::set(db, DocumentId(id), &ListedBuyer { country: Some("DE".to_owned()), tax_id })?;
        }
        Ok(())
    })?;
    firm.count(&count)
}
