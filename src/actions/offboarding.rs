//! A company that leaves: its records to take along, and its credentials erased.

use std::io::Write;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::report::SaleReport;
use crate::app::{App, Company, Settings, StripeSettings};
use crate::fiscal::lifecycle::{CreditEvent, SaleEvent};
use crate::store::access::{audit, tokens};
use crate::store::billing::refunds;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::{documents, timeline};
use crate::store::firm::export::{self, Section};
use crate::store::firm::{companies, erasure};
use crate::store::{CompanyId, Db, is_database_failure};
use crate::transitions::{self, Author};
use crate::words::Language;
use crate::work;

/// Writes one JSON object, a record a line, from one snapshot. Returns the number of sales.
pub fn export(app: &App, actor: &str, company: &Company, mut out: impl Write) -> Result<usize> {
    app.store.write(|db| audit::record(db, actor, Some(company.id), "company_exported", &company.settings.slug))?;
    app.store.read(|db| {
        write!(out, "{{\"exported_at\": {},\n\"company\": {}", json!(db.now), company.settings.split().0)?;
        let count = write_array(&mut out, "sales", |add| {
            sales::each_of_company(db, company.id, |sale| add(&sale_record(db, sale)?.to_string()))
        })?;
        for section in Section::iter() {
            write_array(&mut out, &section.to_string(), |add| export::each(db, company.id, section, add))?;
        }
        writeln!(out, "}}")?;
        out.flush()?;
        Ok(count)
    })
}

type AddRecord<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

fn write_array(out: &mut impl Write, name: &str, fill: impl FnOnce(AddRecord) -> Result<()>) -> Result<usize> {
    write!(out, ",\n\"{name}\": [")?;
    let mut count = 0;
    fill(&mut |record| {
        let separator = if count == 0 { "" } else { "," };
        write!(out, "{separator}\n{record}")?;
        count += 1;
        Ok(())
    })?;
    write!(out, "]")?;
    Ok(count)
}

fn sale_record(db: &Db, sale: SaleRow) -> Result<Value> {
    let history = timeline::of_sale(db, sale.id)?.into_iter().map(|entry| {
        let text = entry.say(Language::Pt);
        json!({ "at": entry.at, "code": entry.what, "text": text, "actor": entry.actor, "detail": entry.detail })
    });
    let rows = documents::of_sale(db, sale.id)?;
    let mut record = json!(SaleReport::of(db, sale)?);
    record["timeline"] = history.collect();
    for document in record["documents"].as_array_mut().into_iter().flatten() {
        let same = rows.iter().find(|row| {
            document["provider_id"] == json!(row.step.provider_id()) && document["type"] == json!(row.kind)
        });
        if let Some(row) = same {
            document["series"] = json!(row.series);
            document["reference"] = json!(row.reference);
            document["vat"] = json!(row.vat);
        }
    }
    Ok(record)
}

/// Erases its credentials, tokens and corrections, from the file too, and leaves it inactive. Its records stay.
pub fn erase(app: &App, actor: &str, company: CompanyId) -> Result<()> {
    // `disconnect` leaves the secrets of a company whose settings cannot be read.
    app.company(company).context("the company's settings cannot be read; save them again first")?;
    app.store.write(|db| {
        hold_decided(db, company)?;
        // A connected account needs no credential of its own, so its id has to go too.
        disconnect(db, actor, company, |settings| settings.stripe = StripeSettings::default())?;
        for token in tokens::of_company(db, company)? {
            tokens::remove(db, token.id)?;
        }
        audit::record(db, actor, Some(company), "company_erased", &companies::slug(db, company)?)
    })?;
    app.refresh()?;
    app.store.scrub().context("the credentials are deleted, but traces may be left in the file; erase it again")
}

/// Stops whatever rests on a decision that is about to be forgotten. Without it the sale could be issued to the wrong
/// buyer, or issued although a person had linked or excluded it.
pub(super) fn hold_decided(db: &Db, company: CompanyId) -> Result<()> {
    for sale in erasure::decided_sales(db, company)? {
        transitions::sale::apply(db, sale, &SaleEvent::DecisionsLost, Author::MACHINE)?;
    }
    for refund in refunds::approved(db, company)? {
        transitions::refund::apply(db, refund.id, &CreditEvent::ApprovalLost, Author::MACHINE)?;
    }
    Ok(())
}

/// Saves the company as inactive and without its secrets.
pub(super) fn disconnect(db: &Db, actor: &str, company: CompanyId, change: impl FnOnce(&mut Settings)) -> Result<()> {
    erasure::forget(db, company)?;
    companies::set_accounts(db, company, &companies::Accounts::default())?;
    let Some(mut settings) = readable_settings(db, company)? else {
        // The company is stopped until its settings are saved again, and that takes its credentials.
        return Ok(());
    };
    settings.active = false;
    change(&mut settings);
    companies::save(db, &settings.slug, &settings.name, &settings.split().0, &Value::Null, actor)?;
    work::define_lanes(db, company, &settings, None)
}

/// Without their secrets.
fn readable_settings(db: &Db, company: CompanyId) -> Result<Option<Settings>> {
    match companies::get(db, company) {
        Ok(row) => Ok(Settings::parse(row.settings, &Value::Null).ok()),
        Err(error) if is_database_failure(&error) => Err(error),
        Err(_) => Ok(None),
    }
}
