//! The large database: copies of a few real sales, multiplied by `dataset.sql`, and kept between runs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faturista::actions::close::sign_off;
use faturista::close::Report;
use faturista::fiscal::calendar::Month;
use faturista::store::Location;
use faturista::store::closing::closings;
use faturista::store::database::sealed::{
    CLIENT_REFERENCE, DOCUMENT_PLAN, REFUND_APPROVAL, SALE_SUMMARY, SUBSCRIPTION_PRIVATE, Sealed,
};
use faturista::vault::Vault;
use rusqlite::{Connection, params};
use tempfile::TempDir;

use crate::Scale;
use crate::firm::{Firm, Provider, today, workplace};
use crate::report::timed;

pub const COMPANIES: usize = 100;
pub const SALES: usize = 1_000_000;
/// The first company has a tenth of all sales, and this many of them in last month.
pub const MONTH_SALES: usize = 10_000;
pub const OPEN_ITEMS: usize = 10_000;

const RECIPE: &str = include_str!("dataset.sql");
const SEALED: [Sealed; 5] = [DOCUMENT_PLAN, SALE_SUMMARY, REFUND_APPROVAL, SUBSCRIPTION_PRIVATE, CLIENT_REFERENCE];

pub fn last_month() -> Month {
    Month::of(today()).plus(-1)
}

/// A firm on its own copy of the database.
pub fn open(scale: Scale) -> Result<Firm> {
    let folder = TempDir::new_in(workplace()?)?;
    copy(&Location::within(&kept(scale)?), &Location::within(folder.path()))?;
    let firm = Firm::within(folder, COMPANIES, Provider::InvoiceXpress)?;
    // As the comparison with the provider would have left them.
    firm.app.store.write(|db| {
        firm.app.directory().companies.iter().try_for_each(|company| {
            closings::save_figures(db, company.id, last_month(), &Report::figures_of(db, company, last_month())?)
        })
    })?;
    let largest = firm.app.directory().by_slug("c001").context("the largest company")?.clone();
    sign_off(&firm.app, "bench", &largest, signed_month(), None, "Never compared")
        .map_err(|error| anyhow::anyhow!("{error}"))?;
    Ok(firm)
}

/// The one month that the largest company has signed off.
pub fn signed_month() -> Month {
    last_month().plus(-6)
}

/// Synced, so that writing it out does not slow down what is measured next.
pub fn copy(from: &Location, to: &Location) -> Result<()> {
    fs::copy(&from.key_file, &to.key_file)?;
    fs::copy(from.database(), to.database())?;
    Ok(File::open(to.database())?.sync_all()?)
}

/// One database is kept for each size, for as long as the day, the schema and the recipe stay the same.
fn kept(scale: Scale) -> Result<PathBuf> {
    let specimens = Firm::new(1, Provider::InvoiceXpress)?;
    let schema: String =
        specimens.database.lock().query_row("SELECT group_concat(sql) FROM sqlite_schema", [], |row| row.get(0))?;
    let mut hasher = DefaultHasher::new();
    (today(), schema, RECIPE).hash(&mut hasher);
    let size = workplace()?.join(format!("sales-{}", scale.of(SALES)));
    let folder = size.join(format!("{:x}", hasher.finish()));
    if !folder.exists() {
        eprintln!("Building a database of {} sales in {}", scale.of(SALES), size.display());
        if size.exists() {
            fs::remove_dir_all(&size)?;
        }
        let unfinished = size.join("unfinished");
        let (time, ()) = timed(|| build(&specimens, scale, &unfinished))?;
        fs::rename(unfinished, &folder)?;
        eprintln!("Built {} MB in {time:.0?}", Location::within(&folder).database().metadata()?.len() / 1_000_000);
    }
    Ok(folder)
}

fn build(specimens: &Firm, scale: Scale, folder: &Path) -> Result<()> {
    specimens.trade(&specimens.serve()?)?;
    let (companies, location) = (Firm::new(COMPANIES, Provider::InvoiceXpress)?, Location::within(folder));
    location.create_folder()?;
    fs::copy(&companies.location.key_file, &location.key_file)?;
    companies.database.lock().execute("VACUUM INTO ?1", [location.database().to_string_lossy()])?;

    let database = Connection::open(location.database())?;
    begin_multiplying(&database, &specimens.location)?;
    database.execute_batch(&format!(
        "CREATE TEMP TABLE size AS SELECT {} AS sales, {} AS month_sales, {} AS open_items;",
        scale.of(SALES),
        scale.of(MONTH_SALES),
        scale.of(OPEN_ITEMS),
    ))?;
    database.execute_batch(RECIPE)?;
    let (theirs, ours) = (Vault::load(&specimens.location.key_file)?, Vault::load(&location.key_file)?);
    for column in SEALED {
        reseal(&database, column, &theirs, &ours)?;
    }
    Ok(database.execute_batch("COMMIT; PRAGMA main.journal_mode = WAL")?)
}

/// Attaches the other database as `specimen`, and opens a transaction that is fast and not durable.
pub fn begin_multiplying(database: &Connection, specimens: &Location) -> Result<()> {
    database.execute("ATTACH ?1 AS specimen", [specimens.database().to_string_lossy()])?;
    Ok(database.execute_batch(
        "PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF; PRAGMA main.cache_size = -1000000;
         PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY; BEGIN",
    )?)
}

/// A sealed value is bound to its row, so each copy has to be sealed anew.
pub fn reseal(database: &Connection, sealed: Sealed, theirs: &Vault, ours: &Vault) -> Result<()> {
    let Sealed { table, column, .. } = sealed;
    let select = |schema| format!("SELECT id, {column} AS value FROM {schema}.{table} WHERE {column} NOTNULL");

    let mut plain = HashMap::new();
    let mut query = database.prepare(&select("specimen"))?;
    let mut specimens = query.query([])?;
    while let Some(row) = specimens.next()? {
        let value: Vec<u8> = row.get("value")?;
        let text = theirs.open(&sealed.binding(row.get("id")?), &value)?;
        plain.insert(value, text);
    }

    let mut update = database.prepare(&format!("UPDATE main.{table} SET {column} = ?2 WHERE id = ?1"))?;
    let mut query = database.prepare(&select("main"))?;
    let mut copies = query.query([])?;
    while let Some(row) = copies.next()? {
        let id: i64 = row.get("id")?;
        let value: Vec<u8> = row.get("value")?;
        update.execute(params![id, ours.seal(&sealed.binding(id), &plain[&value])])?;
    }
    Ok(())
}
