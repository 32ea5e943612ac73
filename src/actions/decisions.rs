//! Deciding what Stripe's data leaves open about a sale, and seeing beforehand what would be issued.

use std::ops::RangeInclusive;

use rust_decimal::Decimal;

use super::review::{act, submit};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::{Request, SaleEvent};
use crate::fiscal::{
    BuyerCorrection, Cents, Decisions, EditedLine, Policy, Reason, Release, StatedTax, TaxId, Verdict, buyer,
    exemptions, money, text,
};
use crate::refusal::Refusal;
use crate::store::billing::decisions::{self, RequestDetails};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::threshold_holds;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{Db, SaleId};
use crate::work::{current, planning};

pub const MAX_LINES: usize = 1000;
const MAX_NAME_CHARS: usize = 100;
const MAX_CODE_CHARS: usize = 60;
/// From 0.0001 to ten million units per euro.
const PLAUSIBLE_RATES: RangeInclusive<Decimal> =
    Decimal::from_parts(1, 0, 0, false, 4)..=Decimal::from_parts(10_000_000, 0, 0, false, 0);

/// Adds decisions about the sale and plans it again. `for_customer` keeps the buyer's correction and the
/// withholding for their later sales.
pub fn decide(
    app: &App,
    actor: &str,
    id: SaleId,
    seen: Option<i64>,
    added: Decisions,
    for_customer: bool,
) -> ActionResult<()> {
    let company = app.company(app.store.read(|db| sales::get(db, id))?.company_id)?;
    check_not_the_seller(company.policy(), &added)?;
    act(app, actor, id, seen, "sale_decided", |db, sale| {
        sale.state.permits(&SaleEvent::Requested(Request::Decide))?;
        store(db, actor, sale, added, for_customer)?;
        submit(db, sale, Request::Decide, &RequestDetails::by(actor))?;
        Ok(())
    })
}

/// Checks the decisions, and adds them to the sale's earlier ones.
pub(super) fn store(db: &Db, actor: &str, sale: &SaleRow, added: Decisions, for_customer: bool) -> ActionResult<()> {
    let added = checked(sale, &decisions::in_force(db, sale)?, added)?.made_by(actor);
    let corrects_buyer = added.buyer.is_some();
    if added.not_invoiced_elsewhere {
        for number in sale.state.reasons().iter().flat_map(Reason::lookalikes) {
            TimelineEvent::LookalikeDismissed.entry().by(Some(actor)).with("document", number).add(db, sale.id)?;
        }
    }
    if added.outside_thresholds.is_some() {
        threshold_holds::end(db, sale.id)?;
    }
    if added.withholding.is_some() || added.amount.is_some() {
        super::withholding::forget_refuted_rate(db, sale)?;
    }
    if for_customer && let Some(withholding) = added.withholding {
        super::withholding::keep_for_customer(db, sale, withholding)?;
    }
    decisions::add(db, sale.id, added)?;
    if for_customer
        && corrects_buyer
        && let Some(customer) = &sale.customer
        && let Some(correction) = decisions::in_force(db, sale)?.buyer
    {
        decisions::set_customer_correction(db, sale.company_id, customer, &correction)?;
    }
    Ok(())
}

/// Whether withdrawing the sale's decisions would have it planned again, and so perhaps issued.
pub fn undoing_plans_again(sale: &SaleRow) -> bool {
    sale.state.release() == Release::Retry && sale.state.is_released_by_deciding()
}

/// Ends any correction kept for the sale's customer. Unless it is issued, withdraws its own decisions too.
pub fn undo(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "sale_undecided", |db, sale| {
        decisions::end_customer_correction(db, sale)?;
        if sale.state.has_invoice() {
            return Ok(());
        }
        decisions::clear(db, id)?;
        if !undoing_plans_again(sale) {
            TimelineEvent::Decided.entry().by(Some(actor)).add(db, id)?;
            return Ok(());
        }
        submit(db, sale, Request::Decide, &RequestDetails::by(actor))?;
        Ok(())
    })
}

/// What would be issued under `policy` with these decisions added, or for `None` with no decision at all.
pub fn preview(
    app: &App,
    company: &Company,
    policy: &Policy,
    row: &SaleRow,
    added: Option<Decisions>,
) -> ActionResult<Verdict> {
    let mut all = Decisions::default();
    if let Some(added) = added {
        check_not_the_seller(policy, &added)?;
        let earlier = app.store.read(|db| decisions::for_next_invoice(db, row))?;
        let added = checked(row, &earlier, added)?;
        all = earlier.followed_by(added);
    }
    let sale = current::read_sale(company, row)?;
    let exchange = if all.exchange_rate.is_some() { None } else { planning::ecb_exchange(app, company, row)? };
    Ok(planning::verdict(app, company, policy, row, &sale, &all, exchange.as_ref())?)
}

/// Normalises what a person typed, and refuses what could not be issued whatever else is true of the sale.
fn checked(sale: &SaleRow, earlier: &Decisions, mut added: Decisions) -> Result<Decisions, Refusal> {
    if let Some(correction) = &mut added.buyer {
        check_correction(correction, earlier.buyer.as_ref())?;
    }
    if added.exchange_rate.is_some_and(|rate| !PLAUSIBLE_RATES.contains(&rate)) {
        return Err(Refusal::ExchangeRateInvalid);
    }
    if let Some(why) = &mut added.outside_thresholds {
        *why = super::note(why)?;
    }
    if let Some(withholding) = &added.withholding {
        withholding.check(sale.total)?;
    }
    if let Some(evidence) = &added.vat_id_evidence {
        added.vat_id_evidence = Some(super::note(evidence).map_err(|refusal| refusal.in_field("vat_id_evidence"))?);
    }
    if let Some(lines) = &added.lines {
        check_lines(sale, lines)?;
    }
    let line_taxes = added.lines.iter_mut().flatten().map(|line| &mut line.tax);
    for stated in line_taxes.chain(&mut added.stated_tax) {
        check_stated_tax(stated)?;
    }
    Ok(added)
}

pub(super) fn check_not_the_seller(policy: &Policy, added: &Decisions) -> Result<(), Refusal> {
    let Some(BuyerCorrection { tax_id: Some(typed), final_consumer: false, .. }) = &added.buyer else { return Ok(()) };
    if policy.is_own_nif(typed) {
        return Err(Refusal::BuyerIsSeller.in_field("tax_id"));
    }
    Ok(())
}

fn check_correction(correction: &mut BuyerCorrection, earlier: Option<&BuyerCorrection>) -> Result<(), Refusal> {
    correction.name = text::field(correction.name.as_deref(), MAX_NAME_CHARS);
    correction.tax_id = text::field(correction.tax_id.as_deref(), MAX_CODE_CHARS);
    correction.country = text::field(correction.country.as_deref(), MAX_CODE_CHARS).map(|code| code.to_uppercase());
    if correction.final_consumer {
        correction.tax_id = None;
    }
    if let Some(country) = &correction.country
        && !buyer::is_country_code(country)
    {
        return Err(Refusal::CountryInvalid { value: country.clone() });
    }
    let country = correction.country.as_deref().or(earlier.and_then(|earlier| earlier.country.as_deref()));
    if correction.tax_id.as_ref().is_some_and(|typed| TaxId::parse(typed, None, country).is_err()) {
        return Err(Refusal::TaxIdInvalid);
    }
    Ok(())
}

fn check_lines(sale: &SaleRow, lines: &[EditedLine]) -> Result<(), Refusal> {
    for (index, line) in lines.iter().enumerate() {
        let has_description = text::clean(&line.description).chars().count() >= 2;
        if index >= MAX_LINES || !has_description || !line.gross.is_positive() || line.quantity < 1 {
            return Err(Refusal::LineInvalid { line: index + 1, limit: MAX_LINES });
        }
    }
    let sum = Cents(lines.iter().fold(0, |sum: i64, line| sum.saturating_add(line.gross.0)));
    if lines.is_empty() || (sum != sale.total && sum != sale.paid + sale.outstanding) {
        let total = money::with_comma(money::major(sale.total, &sale.currency));
        return Err(Refusal::LinesTotal { total, currency: sale.currency.to_uppercase() });
    }
    Ok(())
}

fn check_stated_tax(stated: &mut StatedTax) -> Result<(), Refusal> {
    let StatedTax::Exemption(code) = stated else { return Ok(()) };
    *code = code.trim().to_uppercase();
    if exemptions::find(code).is_none() {
        return Err(Refusal::ExemptionUnknown { value: code.clone() });
    }
    Ok(())
}
