//! Reads the fix that a form asks for.

use super::offers::same_buyer;
use crate::actions::decisions::MAX_LINES;
use crate::actions::fix::{Fix, Setting, Step};
use crate::fiscal::{BuyerCorrection, Decisions, DefaultTax, EditedLine, Reason, Remedy, StatedTax, money, text};
use crate::refusal::Refusal;
use crate::store::billing::sales::SaleRow;
use crate::web::console::RequestContext;
use crate::web::console::companies::stated_tax;

const MAX_DESCRIPTION_CHARS: usize = 200;

/// The value of the button that was pressed.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Button {
    Rule,
    Series,
    Description,
    Stated,
    Amount,
    Exchange,
    Buyer,
    FinalConsumer,
    Anyway,
    Lines,
    Replace,
    Retry,
    Undo,
    Confirm,
    SkipFollowUp,
    TakePayment,
    Exclude,
    Unlink,
}

/// For how long a stated tax is kept.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Keep {
    Once,
    Product,
    Company,
}

/// `sales` is not empty, and the first speaks for all.
pub(super) fn read(v: &RequestContext, sales: &[SaleRow]) -> Result<Fix, Refusal> {
    let first = &sales[0];
    let remedies: Vec<Remedy> = first.state.reasons().iter().flat_map(Reason::remedies).collect();
    let button = v.form.parse("do").ok_or(Refusal::ChoiceMissing)?;
    if matches!(button, Button::Lines | Button::Replace | Button::Unlink) && sales.len() > 1 {
        return Err(Refusal::ChoiceMissing);
    }
    let step = match button {
        Button::Rule => return read_rule(v, remedies),
        Button::Series => return read_series(v, remedies),
        Button::Description => return read_description(v),
        Button::Stated => return read_stated_tax(v, remedies),
        Button::Amount => return read_amount(v),
        Button::Exchange => {
            let rate = money::parse_number(v.form.text("rate")).map_err(|refusal| refusal.in_field("rate"))?;
            decide(v, Decisions { exchange_rate: Some(rate), ..Decisions::default() })
        }
        Button::Buyer if !same_buyer(sales) => return Err(Refusal::BuyersDiffer),
        Button::Buyer => {
            let buyer = typed_buyer(v).ok_or(Refusal::CorrectionMissing)?;
            decide(v, Decisions { buyer: Some(buyer), ..Decisions::default() })
        }
        Button::FinalConsumer => {
            let buyer = BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() };
            decide(v, Decisions { buyer: Some(buyer), ..Decisions::default() })
        }
        Button::Anyway => decide(v, Decisions { not_invoiced_elsewhere: true, ..Decisions::default() }),
        Button::Lines => decide(v, Decisions { lines: Some(typed_lines(v, &first.currency)?), ..Decisions::default() }),
        Button::Replace => {
            let decisions = Box::new(Decisions { buyer: typed_buyer(v), ..Decisions::default() });
            Step::Replace { decisions, for_customer: v.form.given("for_customer").is_some() }
        }
        Button::Retry => Step::Retry,
        Button::Undo => Step::UndoDecisions,
        Button::Confirm => Step::Confirm,
        Button::SkipFollowUp => Step::SkipFollowUp,
        Button::TakePayment => Step::TakePayment,
        Button::Exclude => Step::Exclude { note: v.form.text("note").to_owned() },
        Button::Unlink => Step::Unlink,
    };
    Ok(Fix { setting: None, step })
}

fn decide(v: &RequestContext, decisions: Decisions) -> Step {
    Step::Decide { decisions: Box::new(decisions), for_customer: v.form.given("for_customer").is_some() }
}

fn save_and_retry(setting: Setting) -> Fix {
    Fix { setting: Some(setting), step: Step::Retry }
}

fn chosen_tax(v: &RequestContext, field: &str) -> Result<StatedTax, Refusal> {
    stated_tax(v.form.text(field)).ok_or_else(|| Refusal::ChoiceMissing.in_field(field))
}

fn read_rule(v: &RequestContext, remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::SaveRule { mut condition } = remedy else { continue };
        if condition.reason.is_some() && v.form.given("any_country").is_some() {
            condition.country = None;
        }
        return Ok(save_and_retry(Setting::Rule(condition.with_outcome(chosen_tax(v, "rule")?))));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_series(v: &RequestContext, remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::ChooseSeries { year, .. } = remedy else { continue };
        let name = v.form.given("series").ok_or_else(|| Refusal::ChoiceMissing.in_field("series"))?;
        return Ok(save_and_retry(Setting::Series { year, name: name.to_owned() }));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_description(v: &RequestContext) -> Result<Fix, Refusal> {
    match text::field(v.form.given("description"), MAX_DESCRIPTION_CHARS) {
        Some(text) if text.chars().count() > 1 => Ok(save_and_retry(Setting::DefaultDescription(text))),
        _ => Err(Refusal::DescriptionMissing),
    }
}

fn read_stated_tax(v: &RequestContext, remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::StateTax { product } = remedy else { continue };
        let tax = chosen_tax(v, "stated")?;
        let decided_by = v.actor().to_owned();
        let setting = match (v.form.parse("keep").unwrap_or(Keep::Once), tax) {
            (Keep::Company, StatedTax::Exemption(code)) => Setting::DefaultExemption(code),
            (Keep::Company, tax) => Setting::DefaultTax(DefaultTax { product: None, tax, decided_by }),
            (Keep::Product, tax) if product.is_some() => Setting::DefaultTax(DefaultTax { product, tax, decided_by }),
            (Keep::Once | Keep::Product, tax) => {
                let step = decide(v, Decisions { stated_tax: Some(tax), ..Decisions::default() });
                return Ok(Fix { setting: None, step });
            }
        };
        return Ok(save_and_retry(setting));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_amount(v: &RequestContext) -> Result<Fix, Refusal> {
    let choice = v.form.parse("amount").ok_or_else(|| Refusal::ChoiceMissing.in_field("amount"))?;
    let setting = v.form.given("as_policy").is_some().then_some(Setting::CustomerBalance(choice));
    Ok(Fix { setting, step: decide(v, Decisions { amount: Some(choice), ..Decisions::default() }) })
}

/// `None` when every field is blank.
fn typed_buyer(v: &RequestContext) -> Option<BuyerCorrection> {
    let correction = BuyerCorrection {
        name: v.form.given("name").map(str::to_owned),
        tax_id: v.form.given("tax_id").map(str::to_owned),
        country: v.form.given("country").map(str::to_owned),
        final_consumer: v.form.given("no_tax_id").is_some(),
    };
    (correction != BuyerCorrection::default()).then_some(correction)
}

/// Rows are numbered from 0, and one without an amount is left out.
fn typed_lines(v: &RequestContext, currency: &str) -> Result<Vec<EditedLine>, Refusal> {
    let filled = v.form.pairs().filter(|(_, value)| !value.trim().is_empty());
    let rows = filled.filter_map(|(name, _)| name.strip_prefix("gross"));
    rows.take(MAX_LINES + 1).map(|row| typed_line(v, row, currency)).collect()
}

fn typed_line(v: &RequestContext, row: &str, currency: &str) -> Result<EditedLine, Refusal> {
    let gross_field = format!("gross{row}");
    Ok(EditedLine {
        description: v.form.text(&format!("description{row}")).to_owned(),
        // A quantity that is no number becomes 0, which the action refuses with the line's number.
        quantity: v.form.given(&format!("quantity{row}")).map_or(1, |text| text.parse().unwrap_or(0)),
        gross: money::parse_amount(v.form.text(&gross_field), currency)
            .map_err(|refusal| refusal.in_field(&gross_field))?,
        tax: chosen_tax(v, &format!("tax{row}"))?,
    })
}
