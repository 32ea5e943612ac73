//! Gathers what the planner needs from Stripe, the provider, the ECB and the database. It writes to no provider.

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;

use super::{JobResult, terms, thresholds};
use crate::app::{App, Company};
use crate::ecb;
use crate::fiscal::calendar::Month;
use crate::fiscal::money::Exchange;
use crate::fiscal::{self, Catalog, Decisions, Doubt, PlanContext, Policy, Reason, Sale, Verdict, scope};
use crate::store::Db;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::{self, rates, restore_holds};
use crate::store::closing::closings;

/// How far back the ECB's recent file reaches.
const RECENT_RATE_DAYS: i32 = 89;

/// The ECB's rate for the sale: the one stored with it, or else the latest before its tax point.
pub fn ecb_exchange(app: &App, company: &Company, row: &SaleRow) -> JobResult<Option<Exchange>> {
    match &row.exchange {
        Some(stored) if stored.day.is_some() => Ok(Some(stored.clone())),
        _ => exchange(app, company.policy(), &row.currency, row.tax_point),
    }
}

/// The ECB's latest rate dated before `day`. `None` for euros, and where there is none.
pub fn exchange(app: &App, policy: &Policy, currency: &str, day: Date) -> JobResult<Option<Exchange>> {
    if currency == "eur" {
        return Ok(None);
    }
    // The rate in question was published before the day began, so any read since then has it.
    let read_at = *app.rates_read_at.lock();
    if read_at.is_none_or(|time| time < policy.start_of(day)) {
        let started_at = app.now();
        let published = ecb::rates(&*app.transport, &app.config.ecb_url)?;
        save_rates(app, &published)?;
        *app.rates_read_at.lock() = Some(started_at);
    }
    let history_read = read_rate_history(app, policy, day);
    let exchange = app.store.read(|db| rates::before(db, currency, day))?;
    // A rate that was kept from the recent file does not need the history.
    if exchange.is_none() {
        history_read?;
    }
    Ok(exchange)
}

/// For a day that the recent file may not reach. The history is large, so it is read once for a whole backlog.
fn read_rate_history(app: &App, policy: &Policy, day: Date) -> JobResult<()> {
    let needed_from = day - rates::MAX_PAUSE_DAYS.days();
    if needed_from > policy.day_of(app.now()) - RECENT_RATE_DAYS.days() {
        return Ok(());
    }
    let mut read_from = app.rate_history_from.lock();
    if read_from.is_some_and(|from| from <= needed_from) {
        return Ok(());
    }
    let published = ecb::history(&*app.transport, &app.config.ecb_url, needed_from)?;
    save_rates(app, &published)?;
    *read_from = Some(needed_from);
    Ok(())
}

fn save_rates(app: &App, published: &[ecb::Rate]) -> Result<()> {
    app.store.write(|db| {
        for rate in published {
            rates::save(db, rate.day, &rate.currency, rate.per_euro)?;
        }
        Ok(())
    })
}

/// Plans a sale under `policy`, which need not be saved yet.
pub fn verdict(
    app: &App,
    company: &Company,
    policy: &Policy,
    row: &SaleRow,
    sale: &Sale,
    decisions: &Decisions,
    exchange: Option<&Exchange>,
) -> JobResult<Verdict> {
    let sale = &*app.store.read(|db| terms::as_chosen(db, company.id, policy, sale))?;
    let tax_point = policy.day_of(sale.arose_at);
    let plan_with = |catalog: &Catalog| {
        app.store.read(|db| {
            let series = SeriesKey {
                company: company.id,
                account: &catalog.account,
                name: policy.series_name(tax_point.year()).unwrap_or_default(),
                kind: policy.kind_for(sale),
            };
            let context = PlanContext {
                policy,
                catalog,
                decisions,
                exchange,
                doubts: &doubts(db, company, row, sale)?,
                today: company.today(),
                series_last_date: series_dates::get(db, &series)?,
                month_signed_off: closings::is_signed_off(db, company.id, Month::of(tax_point))?,
            };
            thresholds::guard(db, policy, row, sale, decisions, fiscal::plan(sale, &context))
        })
    };
    let verdict = plan_with(&*company.catalog()?)?;
    match &verdict {
        // A person may just have added the series or the tax at the provider.
        Verdict::Review(reasons) if reasons.iter().any(is_about_the_catalog) => {
            Ok(plan_with(&*company.catalog_within(app.config.retry_wait)?)?)
        }
        _ => Ok(verdict),
    }
}

/// Adds the reason that only the claims can show: another sale holds one of this one's payments.
pub fn with_conflicts(db: &Db, row: &SaleRow, verdict: Verdict) -> Result<Verdict> {
    let rivals = sales::rivals(db, row)?;
    let conflicts: Vec<Reason> =
        rivals.into_iter().map(|rival| Reason::PaymentConflict { sale: rival.stripe_id }).collect();
    Ok(match verdict {
        Verdict::Review(reasons) => Verdict::Review([conflicts, reasons].concat()),
        Verdict::Issue(..) if !conflicts.is_empty() => Verdict::Review(conflicts),
        verdict => verdict,
    })
}

fn is_about_the_catalog(reason: &Reason) -> bool {
    matches!(reason, Reason::SeriesMissing { .. } | Reason::TaxMappingInvalid { .. })
}

fn doubts(db: &Db, company: &Company, row: &SaleRow, sale: &Sale) -> Result<Vec<Doubt>> {
    let mut doubts = Vec::from_iter(restore_holds::doubt(db, row, sale.earliest_at())?);
    if sales::is_another_companys(db, row)? {
        let is_invoiced = !sales::invoices_of_other_companies(db, row)?.is_empty();
        doubts.push(if is_invoiced { Doubt::InvoicedByOtherCompany } else { Doubt::OtherCompany });
    }
    doubts.extend(scope::doubt(&company.former_scopes, company.policy(), sale, row.received_at));
    // This one would only repeat a hold's question.
    if sale.terms.is_some()
        && !doubts.contains(&Doubt::ExplainedWhileOpen)
        && let Some(chosen_at) = billing::terms::chosen_at(db, company.id)?
    {
        doubts.extend(fiscal::terms::doubt(sale, chosen_at));
    }
    Ok(doubts)
}
