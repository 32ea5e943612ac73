//! Reads the fix that a form asks for.

use super::buttons::Button;
use super::offers::same_buyer;
use crate::actions::decisions::MAX_LINES;
use crate::actions::fix::{Fix, Setting, Step};
use crate::actions::withholding;
use crate::fiscal::withholding::Withholding;
use crate::fiscal::{AmountChoice, money, tax_rules, text};
use crate::fiscal::{BuyerCorrection, BuyerKind, Decisions, DefaultTax, EditedLine, Reason, Remedy, StatedTax};
use crate::refusal::Refusal;
use crate::store::billing::sales::SaleRow;
use crate::web::console::RequestContext;
use crate::web::console::companies::{stated_tax, ticked_buyers};

const MAX_DESCRIPTION_CHARS: usize = 200;

/// For how long a stated tax is kept.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Keep {
    Once,
    Product,
    Company,
}

/// `sales` is not empty, and the remedies are those of the first.
pub(super) fn read(context: &RequestContext, sales: &[SaleRow]) -> Result<Fix, Refusal> {
    let button = context.pressed()?;
    let mut fix = read_card(context, button, sales)?;
    if button.takes_the_buyer()
        && let Some(buyer) = typed_buyer(context)
    {
        if !same_buyer(sales) {
            return Err(Refusal::BuyersDiffer);
        }
        let decided = match fix.step {
            Step::Decide { decisions, .. } => *decisions,
            _ => Decisions::default(),
        };
        fix.step = decide(context, Decisions { buyer: Some(buyer), ..decided });
    }
    Ok(fix)
}

fn read_card(context: &RequestContext, button: Button, sales: &[SaleRow]) -> Result<Fix, Refusal> {
    let first = &sales[0];
    let remedies: Vec<Remedy> = first.state.reasons().iter().flat_map(Reason::remedies).collect();
    if matches!(button, Button::Lines | Button::Replace | Button::Unlink) && sales.len() > 1 {
        return Err(Refusal::ChoiceMissing);
    }
    let step = match button {
        Button::Rule => return read_rule(context, remedies),
        Button::Series => return read_series(context, remedies),
        Button::Description => return read_description(context),
        Button::Stated => return read_stated_tax(context, remedies, sales),
        Button::GoodsLeft => decide(context, Decisions { goods_left_portugal: true, ..Decisions::default() }),
        Button::WhoeverBuys if context.form.given("extend").is_some() => {
            return read_extension(context, remedies, first);
        }
        Button::WhoeverBuys => decide(context, Decisions { whoever_buys: true, ..Decisions::default() }),
        Button::Amount => return read_amount(context),
        Button::ConnectSales => return read_connect_sales(remedies),
        Button::Terms => {
            let choice = context.form.parse("on_terms").ok_or_else(|| Refusal::ChoiceMissing.in_field("on_terms"))?;
            return Ok(save_and_retry(Setting::OnTerms(choice)));
        }
        Button::Withholding => read_withholding(context, &first.currency)?,
        Button::KeepWithholding => {
            let tax = context.form.parse("withholding_tax").unwrap_or_default();
            Step::KeepWithholding(withholding::parse_usual(tax, context.form.text("withholding_rate"))?)
        }
        Button::Vouch if !same_buyer(sales) => return Err(Refusal::BuyersDiffer),
        Button::Vouch => {
            let vat_id_evidence = Some(context.form.text("vat_id_evidence").to_owned());
            decide(context, Decisions { vat_id_evidence, ..Decisions::default() })
        }
        Button::Exchange => {
            let rate = money::parse_number(context.form.text("rate")).map_err(|refusal| refusal.in_field("rate"))?;
            decide(context, Decisions { exchange_rate: Some(rate), ..Decisions::default() })
        }
        Button::OutsideThresholds => {
            let why = context.form.given("uncounted").ok_or_else(|| Refusal::NoteMissing.in_field("uncounted"))?;
            decide(context, Decisions { outside_thresholds: Some(why.to_owned()), ..Decisions::default() })
        }
        Button::Buyer if !same_buyer(sales) => return Err(Refusal::BuyersDiffer),
        Button::Buyer => {
            let buyer = typed_buyer(context).ok_or(Refusal::CorrectionMissing)?;
            decide(context, Decisions { buyer: Some(buyer), ..Decisions::default() })
        }
        Button::FinalConsumer => {
            let buyer = BuyerCorrection { final_consumer: true, ..typed_buyer(context).unwrap_or_default() };
            decide(context, Decisions { buyer: Some(buyer), ..Decisions::default() })
        }
        Button::Anyway => decide(context, Decisions { not_invoiced_elsewhere: true, ..Decisions::default() }),
        Button::Lines => {
            decide(context, Decisions { lines: Some(typed_lines(context, &first.currency)?), ..Decisions::default() })
        }
        Button::Replace => read_replacement(context, &first.currency)?,
        Button::Retry => Step::Retry,
        Button::Undo => Step::UndoDecisions,
        Button::Confirm => Step::Confirm,
        Button::SkipFollowUp => Step::SkipFollowUp,
        Button::TakePayment => Step::TakePayment,
        Button::Exclude => Step::Exclude { note: context.form.text("note").to_owned() },
        Button::Unlink => Step::Unlink,
        Button::CheckDraft => Step::CheckDraft,
    };
    Ok(Fix { setting: None, step })
}

fn decide(context: &RequestContext, decisions: Decisions) -> Step {
    Step::Decide { decisions: Box::new(decisions), for_customer: context.form.given("for_customer").is_some() }
}

fn save_and_retry(setting: Setting) -> Fix {
    Fix { setting: Some(setting), step: Step::Retry }
}

fn chosen_tax(context: &RequestContext, field: &str) -> Result<StatedTax, Refusal> {
    stated_tax(context.form.text(field)).ok_or_else(|| Refusal::ChoiceMissing.in_field(field))
}

fn read_rule(context: &RequestContext, remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::SaveRule { mut condition } = remedy else { continue };
        if condition.reason.is_some() && context.form.given("any_country").is_some() {
            condition.country = None;
        }
        if condition.reason.is_some() {
            condition.buyers = ticked_buyers(context, "")?;
        }
        return Ok(save_and_retry(Setting::Rule(condition.with_outcome(chosen_tax(context, "rule")?))));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_series(context: &RequestContext, remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::ChooseSeries { year, .. } = remedy else { continue };
        let name = context.form.given("series").ok_or_else(|| Refusal::ChoiceMissing.in_field("series"))?;
        return Ok(save_and_retry(Setting::Series { year, name: name.to_owned() }));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_description(context: &RequestContext) -> Result<Fix, Refusal> {
    match text::field(context.form.given("description"), MAX_DESCRIPTION_CHARS) {
        Some(text) if text.chars().count() > 1 => Ok(save_and_retry(Setting::DefaultDescription(text))),
        _ => Err(Refusal::DescriptionMissing),
    }
}

fn read_stated_tax(context: &RequestContext, remedies: Vec<Remedy>, sales: &[SaleRow]) -> Result<Fix, Refusal> {
    if !remedies.iter().any(|remedy| matches!(remedy, Remedy::StateTax { .. } | Remedy::StateTaxOnce)) {
        return Err(Refusal::ChangedMeanwhile);
    }
    let tax = chosen_tax(context, "stated")?;
    let is_for_a_product = matches!(context.form.parse("keep"), Some(Keep::Product));
    if is_for_a_product && sales.iter().any(|sale| untaxed_product(sale) != untaxed_product(&sales[0])) {
        return Err(Refusal::ProductsDiffer.in_field("keep"));
    }
    if let Some(setting) = kept_tax(context, remedies, tax.clone()) {
        return Ok(save_and_retry(setting));
    }
    Ok(Fix { setting: None, step: decide(context, Decisions { stated_tax: Some(tax), ..Decisions::default() }) })
}

fn untaxed_product(sale: &SaleRow) -> Option<String> {
    sale.state.reasons().iter().flat_map(Reason::remedies).find_map(|remedy| match remedy {
        Remedy::StateTax { product, .. } => product,
        _ => None,
    })
}

/// `None` when the tax is stated only for these sales.
fn kept_tax(context: &RequestContext, remedies: Vec<Remedy>, tax: StatedTax) -> Option<Setting> {
    for remedy in remedies {
        let Remedy::StateTax { product, buyer } = remedy else { continue };
        let product = match context.form.parse("keep")? {
            Keep::Once => return None,
            Keep::Product => Some(product?),
            Keep::Company => None,
        };
        let buyers = if context.form.text("whom") == "everyone" { tax_rules::every_buyer() } else { vec![buyer] };
        if let StatedTax::Exemption(code) = &tax
            && product.is_none()
            && buyers == [BuyerKind::Portugal]
        {
            return Some(Setting::DefaultExemption(code.clone()));
        }
        return Some(Setting::DefaultTax(DefaultTax { buyers, ..DefaultTax::new(product, tax, context.actor()) }));
    }
    None
}

fn read_extension(context: &RequestContext, remedies: Vec<Remedy>, sale: &SaleRow) -> Result<Fix, Refusal> {
    for remedy in remedies {
        let Remedy::WhoeverBuys { is_standing: true, product } = remedy else { continue };
        let decided_by = context.actor().to_owned();
        return Ok(save_and_retry(Setting::WhoeverBuys { product, day: sale.tax_point, decided_by }));
    }
    Err(Refusal::ChangedMeanwhile)
}

fn read_amount(context: &RequestContext) -> Result<Fix, Refusal> {
    let choice = context.form.parse("amount").ok_or_else(|| Refusal::ChoiceMissing.in_field("amount"))?;
    let setting = if context.form.given("as_policy").is_some() { Some(Setting::CustomerBalance(choice)) } else { None };
    Ok(Fix { setting, step: decide(context, Decisions { amount: Some(choice), ..Decisions::default() }) })
}

fn read_connect_sales(remedies: Vec<Remedy>) -> Result<Fix, Refusal> {
    if !remedies.contains(&Remedy::IssueConnectSales) {
        return Err(Refusal::ChangedMeanwhile);
    }
    Ok(save_and_retry(Setting::IssueConnectSales))
}

fn read_replacement(context: &RequestContext, currency: &str) -> Result<Step, Refusal> {
    let withholding = typed_withholding(context, currency)?;
    let mut amount = None;
    if context.form.given("no_withholding").is_some() {
        if withholding.is_some() {
            return Err(Refusal::WithholdingAndNone);
        }
        amount = Some(AmountChoice::Total);
    }
    let decisions = Box::new(Decisions { buyer: typed_buyer(context), withholding, amount, ..Decisions::default() });
    Ok(Step::Replace { decisions, for_customer: context.form.given("for_customer").is_some() })
}

/// `None` when both the rate and the amount are blank.
fn typed_withholding(context: &RequestContext, currency: &str) -> Result<Option<Withholding>, Refusal> {
    let form = &context.form;
    let tax = form.parse("withholding_tax").unwrap_or_default();
    withholding::parse(tax, form.given("withholding_rate"), form.given("withholding_amount"), currency)
}

fn read_withholding(context: &RequestContext, currency: &str) -> Result<Step, Refusal> {
    let typed = typed_withholding(context, currency)?.ok_or(Refusal::WithholdingMissing)?;
    let for_customer = context.form.given("withholds_always").is_some();
    if for_customer {
        withholding::check_for_customer(&typed)?;
    }
    let decisions = Box::new(Decisions { withholding: Some(typed), ..Decisions::default() });
    Ok(Step::Decide { decisions, for_customer })
}

/// `None` when every field is blank.
fn typed_buyer(context: &RequestContext) -> Option<BuyerCorrection> {
    let correction = BuyerCorrection {
        name: context.form.given("name").map(str::to_owned),
        tax_id: context.form.given("tax_id").map(str::to_owned),
        country: context.form.given("country").map(str::to_owned),
        final_consumer: context.form.given("no_tax_id").is_some(),
        usual_withholding: None,
    };
    if correction == BuyerCorrection::default() {
        return None;
    }
    Some(correction)
}

/// Rows are numbered from 0, and one without an amount is left out.
fn typed_lines(context: &RequestContext, currency: &str) -> Result<Vec<EditedLine>, Refusal> {
    let filled = context.form.pairs().filter(|(_, value)| !value.trim().is_empty());
    let rows = filled.filter_map(|(name, _)| name.strip_prefix("gross"));
    rows.take(MAX_LINES + 1).map(|row| typed_line(context, row, currency)).collect()
}

fn typed_line(context: &RequestContext, row: &str, currency: &str) -> Result<EditedLine, Refusal> {
    let gross_field = format!("gross{row}");
    Ok(EditedLine {
        description: context.form.text(&format!("description{row}")).to_owned(),
        // A quantity that is no number becomes 0, which the action refuses with the line's number.
        quantity: context.form.given(&format!("quantity{row}")).map_or(1, |text| text.parse().unwrap_or(0)),
        gross: money::parse_amount(context.form.text(&gross_field), currency)
            .map_err(|refusal| refusal.in_field(&gross_field))?,
        tax: chosen_tax(context, &format!("tax{row}"))?,
    })
}
