//! A fix for sales, from the form to the preview to the deed. Whatever can lead to a document is shown first.

use anyhow::Result;
use askama::Template;

use super::group::MAX_AT_ONCE;
use super::offers::same_buyer;
use crate::actions::fix::{Fix, Setting, Step};
use crate::actions::review;
use crate::fiscal::{
    BuyerCorrection, Decisions, DefaultTax, EditedLine, Party, Plan, Reason, ReasonCode, StatedTax, TaxRule, Verdict,
    money, text,
};
use crate::refusal::Refusal;
use crate::store::SaleId;
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::review::worklist::{self, Topic};
use crate::web::console::companies::stated_tax;
use crate::web::console::{Missing, Reply, RequestContext};

/// Each costs a read of Stripe.
const SAMPLES: usize = 3;

/// `items` are sales' ids with the versions that were on the page. `back` is where to go afterwards.
pub fn submit(v: &RequestContext, items: &[(SaleId, i64)], back: &str) -> Result<Reply> {
    let sales: Vec<(SaleRow, i64)> = v.read(|db| {
        let own = |&(id, seen)| {
            Ok((sales::get(db, id).ok().filter(|sale| sale.company_id == v.company().id).ok_or(Missing)?, seen))
        };
        items.iter().map(own).collect()
    })?;
    let is_confirmed = v.form.given("confirmed").is_some();
    let current: Vec<&SaleRow> =
        sales.iter().filter(|(sale, seen)| sale.version == *seen).map(|(sale, _)| sale).collect();
    if current.is_empty() {
        return Ok(Reply::done_for(0, back, "queued"));
    }
    let fix = read_fix(v, &current)?;
    let done = match fix.step {
        Step::Exclude { .. } => "excluded",
        Step::Confirm { send_again: false } => "saved",
        Step::UndoDecisions if current[0].state == SaleState::Issued => "saved",
        _ if is_confirmed => "queued",
        _ if fix.setting.is_some() && v.params.given("id").is_some() => {
            let alike = sharing_cause(v, current[0])?;
            return preview(v, &fix, &current.into_iter().chain(&alike).collect::<Vec<_>>());
        }
        _ => return preview(v, &fix, &current),
    };
    Ok(Reply::done_for(fix.apply(&v.app, v.actor(), v.company(), &sales)?, back, done))
}

/// A setting saved from one sale's page also releases the others that lacked it.
fn sharing_cause(v: &RequestContext, sale: &SaleRow) -> Result<Vec<SaleRow>> {
    let Some(topic) = sale.reasons.first().map(|reason| Topic::Review(reason.cause())) else { return Ok(Vec::new()) };
    let mut alike = v.read(|db| worklist::sales(db, sale.company_id, &topic, MAX_AT_ONCE - 1))?;
    alike.retain(|other| other.id != sale.id);
    Ok(alike)
}

fn read_fix(v: &RequestContext, sales: &[&SaleRow]) -> Result<Fix> {
    let (form, first) = (&v.form, sales[0]);
    let missing = |field: &str| Refusal::ChoiceMissing.in_field(field);
    let reason = |code| first.reason(code).ok_or(Refusal::ChangedMeanwhile);
    let for_customer = form.given("for_customer").is_some();
    let decide = |decisions: Decisions| Fix {
        setting: None,
        step: Step::Decide { decisions: Box::new(decisions), for_customer },
    };
    let set = |setting| Fix { setting: Some(setting), step: Step::Retry };
    let only = |step| Fix { setting: None, step };
    let correct = |buyer| Decisions { buyer: Some(buyer), ..Decisions::default() };
    Ok(match form.text("do") {
        "rule" => {
            let mut rule = TaxRule::condition_missing(reason(ReasonCode::TaxUnmapped)?);
            rule.country.take_if(|_| rule.reason.is_some() && form.given("any_country").is_some());
            match stated_tax(form.text("rule")).ok_or_else(|| missing("rule"))? {
                StatedTax::ProviderTax(id) => rule.provider_tax = Some(id),
                StatedTax::Exemption(code) => rule.exemption = Some(code),
            }
            set(Setting::Rule(rule))
        }
        "series" => {
            let year = reason(ReasonCode::SeriesMissing)?.arg("year").unwrap_or_default().parse()?;
            set(Setting::Series { year, name: form.given("series").ok_or_else(|| missing("series"))?.to_owned() })
        }
        "description" => {
            let text = text::field(form.given("description"), 200).filter(|text| text.chars().count() > 1);
            set(Setting::DefaultDescription(text.ok_or(Refusal::DescriptionMissing)?))
        }
        "stated" => {
            let product =
                reason(ReasonCode::TaxMissing)?.arg("product").filter(|product| *product != "-").map(str::to_owned);
            let default_tax =
                |product, tax| set(Setting::DefaultTax(DefaultTax { product, tax, decided_by: v.actor().to_owned() }));
            match (form.text("keep"), stated_tax(form.text("stated")).ok_or_else(|| missing("stated"))?) {
                ("company", StatedTax::Exemption(code)) => set(Setting::DefaultExemption(code)),
                ("company", tax) => default_tax(None, tax),
                ("product", tax) if product.is_some() => default_tax(product, tax),
                (_, tax) => decide(Decisions { stated_tax: Some(tax), ..Decisions::default() }),
            }
        }
        "amount" => {
            let choice = form.parse("amount").ok_or_else(|| missing("amount"))?;
            let setting = form.given("as_policy").map(|_| Setting::CustomerBalance(choice));
            Fix { setting, ..decide(Decisions { amount: Some(choice), ..Decisions::default() }) }
        }
        "exchange" => {
            let rate = money::parse_number(form.text("rate")).map_err(|refusal| refusal.in_field("rate"))?;
            decide(Decisions { exchange_rate: Some(rate), ..Decisions::default() })
        }
        "buyer" if !same_buyer(sales.iter().copied()) => return Err(Refusal::BuyersDiffer.into()),
        "buyer" => decide(correct(typed_buyer(v).ok_or(Refusal::CorrectionMissing)?)),
        "final_consumer" => decide(correct(BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() })),
        "anyway" => decide(Decisions { not_invoiced_elsewhere: true, ..Decisions::default() }),
        "lines" if sales.len() == 1 => {
            let lines = typed_lines(v, &first.currency)?;
            decide(Decisions { lines: Some(lines), ..Decisions::default() })
        }
        "replace" if sales.len() == 1 => {
            only(Step::Replace { decisions: Box::new(typed_buyer(v).map(correct).unwrap_or_default()), for_customer })
        }
        "retry" => only(Step::Retry),
        "undo" => only(Step::UndoDecisions),
        "confirm" => only(Step::Confirm { send_again: true }),
        "skip_step" => only(Step::Confirm { send_again: false }),
        "take_payment" => only(Step::TakePayment),
        "exclude" => only(Step::Exclude { note: form.text("note").to_owned() }),
        _ => return Err(Refusal::ChoiceMissing.into()),
    })
}

fn typed_buyer(v: &RequestContext) -> Option<BuyerCorrection> {
    let given = |name| v.form.given(name).map(str::to_owned);
    let final_consumer = given("no_tax_id").is_some();
    let correction =
        BuyerCorrection { name: given("name"), tax_id: given("tax_id"), country: given("country"), final_consumer };
    Some(correction).filter(|correction| *correction != BuyerCorrection::default())
}

/// Rows are numbered from 0, and one without an amount is left out.
fn typed_lines(v: &RequestContext, currency: &str) -> Result<Vec<EditedLine>, Refusal> {
    let rows =
        v.form.pairs().filter(|(_, value)| !value.trim().is_empty()).filter_map(|(name, _)| name.strip_prefix("gross"));
    let line = |row: &str| {
        let field = |name: &str| format!("{name}{row}");
        let gross = money::parse_amount(v.form.text(&field("gross")), currency);
        Ok(EditedLine {
            description: v.form.text(&field("description")).to_owned(),
            quantity: v.form.given(&field("quantity")).map_or(1, |text| text.parse().unwrap_or(0)),
            gross: gross.map_err(|refusal| refusal.in_field(field("gross")))?,
            tax: stated_tax(v.form.text(&field("tax"))).ok_or_else(|| Refusal::ChoiceMissing.in_field(field("tax")))?,
        })
    };
    rows.take(review::MAX_LINES + 1).map(line).collect()
}

/// What one sale would become.
struct Sample<'a> {
    sale: &'a SaleRow,
    document: Option<(Box<Plan>, Box<Party>)>,
    reasons: Vec<Reason>,
}

#[derive(Template)]
#[template(path = "queue/preview.html")]
struct Preview<'a> {
    v: &'a RequestContext,
    sales: &'a [&'a SaleRow],
    /// The setting that is saved first, in words.
    setting: Option<String>,
    /// Those that have another reason too, and so will come back.
    held_back: usize,
    samples: Vec<Sample<'a>>,
    button: String,
}

fn preview(v: &RequestContext, fix: &Fix, sales: &[&SaleRow]) -> Result<Reply> {
    let (company, policy) = (v.company(), fix.policy(v.company())?);
    let after_issue =
        sales[0].reason(ReasonCode::OutcomeUnknown).is_some_and(|reason| reason.arg("step") != Some("account"));
    let sample = |sale: &&'_ SaleRow| {
        let added = Some(fix.decisions()).filter(|_| !matches!(fix.step, Step::UndoDecisions));
        anyhow::Ok(match review::preview(&v.app, company, &policy, sale, added)? {
            Verdict::Issue(plan, party) => (Some((plan, party)), Vec::new()),
            Verdict::Review(reasons) => (None, reasons),
            Verdict::Skip(reason) => (None, vec![reason]),
        })
    };
    let samples = sales.iter().take(if after_issue { 0 } else { SAMPLES });
    let samples = samples
        .map(|sale| sample(sale).map(|(document, reasons)| Sample { sale, document, reasons }))
        .collect::<Result<Vec<_>>>()?;
    let has_other_cause = |sale: &SaleRow| sale.reasons.iter().any(|reason| reason.cause() != sale.reasons[0].cause());
    let held_back = samples.iter().filter(|sample| sample.document.is_none()).count()
        + sales.iter().skip(SAMPLES).filter(|sale| has_other_cause(sale)).count();
    let button = match sales.len() - held_back {
        _ if after_issue => v.t("preview-send-again"),
        0 => v.t("preview-save"),
        count if company.finalises(sales[0].live) => v.tn(format!("preview-issue-{}", policy.document.kind), count),
        count => v.tn("preview-draft", count),
    };
    let setting = fix.setting.as_ref().map(|setting| {
        v.t(match setting {
            Setting::Rule(_) => "preview-saves-rule",
            Setting::Series { .. } => "preview-saves-series",
            _ => "preview-saves-default",
        })
    });
    v.page(&v.t("preview-title"), &Preview { v, sales, setting, held_back, samples, button })
}
