//! Gathers what the planner needs from Stripe, the provider, the ECB and the database. It writes to no provider.

use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;

use crate::app::{App, Company};
use crate::ecb;
use crate::fiscal::calendar::{self, Month};
use crate::fiscal::money::Exchange;
use crate::fiscal::{self, Catalog, Decisions, DocumentKind, PlanContext, Policy, ReasonCode, Sale, Verdict};
use crate::net::{Cause, Failure, Service};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::{documents, rates};
use crate::store::closing::closings;
use crate::store::{CompanyId, Db};

/// The sale as Stripe has it now, with the time of payment that was stored for it.
pub fn read_sale(company: &Company, row: &SaleRow) -> Result<Sale> {
    let sale = company.stripe.sale(&row.stripe_id, row.source, &company.policy().tax_id_fields)?;
    let sale = sale.ok_or_else(|| Failure::new(Service::Stripe, Cause::NotFound, "the invoice shows no payment"))?;
    let changed = super::read_sale::has_changed(row, &sale);
    Ok(if changed { sale } else { Sale { arose_at: row.paid_at, paid_at_origin: row.origins.date, ..sale } })
}

/// The same, unless the job that found the sale has only just read it.
pub(super) fn recent_sale(app: &App, company: &Company, row: &SaleRow) -> Result<Arc<Sale>> {
    let recent = app.recent_sales.get(company, &row.stripe_id, app.now());
    match recent.filter(|sale| !super::read_sale::has_changed(row, sale)) {
        Some(sale) => Ok(sale),
        None => read_sale(company, row).map(Arc::new),
    }
}

/// The ECB's latest rate dated before `day`. `None` for euros, and where there is none.
pub fn exchange(app: &App, policy: &Policy, currency: &str, day: Date) -> Result<Option<Exchange>> {
    if currency == "eur" {
        return Ok(None);
    }
    // The rate in question was published before the day began, so any read since then has it.
    let read_at = *app.rates_read_at.lock();
    if read_at.is_none_or(|time| time < policy.start_of(day)) {
        let started_at = app.now();
        let file = ecb::rates(&*app.transport, &app.config.ecb_url)?;
        app.store
            .write(|db| file.iter().try_for_each(|rate| rates::save(db, rate.day, &rate.currency, rate.per_euro)))?;
        *app.rates_read_at.lock() = Some(started_at);
    }
    app.store.read(|db| rates::before(db, currency, day))
}

/// Plans a sale under `policy`, which need not be saved yet.
pub fn verdict(
    app: &App,
    company: &Company,
    policy: &Policy,
    sale: &Sale,
    decisions: &Decisions,
    exchange: Option<&Exchange>,
) -> Result<(Verdict, Arc<Catalog>)> {
    let paid_on = policy.day_of(sale.arose_at);
    let under = |catalog: Arc<Catalog>| {
        let series = policy.series_name(paid_on.year()).unwrap_or_default();
        let (series_last_date, month_signed_off) =
            app.store.read(|db| limits(db, company.id, &catalog.account, series, policy.document.kind, paid_on))?;
        let today = company.today();
        let given =
            PlanContext { policy, catalog: &catalog, decisions, exchange, today, series_last_date, month_signed_off };
        anyhow::Ok((fiscal::plan(sale, &given), catalog))
    };
    let (verdict, catalog) = under(company.catalog()?)?;
    let about_catalog = |code| matches!(code, ReasonCode::SeriesMissing | ReasonCode::TaxMappingInvalid);
    match &verdict {
        // A person may just have added the series or the tax at the provider.
        Verdict::Review(reasons) if reasons.iter().any(|reason| about_catalog(reason.code)) => {
            under(company.catalog_within(app.config.retry_wait)?)
        }
        _ => Ok((verdict, catalog)),
    }
}

/// How far the series has come, and whether the payment's month is signed off.
fn limits(
    db: &Db,
    company: CompanyId,
    account: &str,
    series: &str,
    kind: DocumentKind,
    paid_on: Date,
) -> Result<(Option<Date>, bool)> {
    Ok((
        documents::series_date(db, company, account, series, kind)?,
        closings::is_signed_off(db, company, Month::of(paid_on))?,
    ))
}

/// The date that an intent would be given if it were planned now.
pub(super) fn date_now(db: &Db, company: &Company, intent: &documents::DocumentRow, paid_on: Date) -> Result<Date> {
    let (last, signed_off) = limits(db, company.id, &intent.account, &intent.series, intent.kind, paid_on)?;
    Ok(calendar::document_date(paid_on, company.today(), last, signed_off))
}
