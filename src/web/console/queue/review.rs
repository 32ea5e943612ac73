//! Applies a fix to sales. Whatever can lead to a document is shown first.

use askama::Template;

use super::fix_form;
use super::group::MAX_AT_ONCE;
use crate::actions::decisions;
use crate::actions::fix::{Fix, Setting, Step};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::{Party, Plan, Policy, Verdict};
use crate::store::SaleId;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::worklist::{self, Topic};
use crate::web::console::{Reply, RequestContext};

/// Each costs a read of Stripe.
const MAX_SAMPLES: usize = 3;

/// `items` are sales' ids with the versions that were on the page. `back` is where to go afterwards.
pub fn submit(context: &RequestContext, items: &[(SaleId, i64)], back: &str) -> ActionResult<Reply> {
    let mut sales = unchanged_sales(context, items)?;
    if sales.is_empty() {
        return Ok(Reply::nothing_done(back));
    }
    let fix = fix_form::read(context, &sales)?;
    let may_issue = sales.iter().any(|sale| fix.step.may_issue(sale));
    if may_issue && context.form.given("confirmed").is_none() {
        if fix.setting.is_some() && context.params.given("id").is_some() {
            sales.extend(sharing_cause(context, &sales[0])?);
        }
        return preview(context, &fix, &sales);
    }
    let step = fix.step.clone();
    let count = fix.apply(&context.app, context.actor(), context.company(), &sales)?;
    Ok(Reply::acted_on(count, back, outcome_key(context, &step, &sales, may_issue)?))
}

/// Those that nobody has changed since the page was drawn, so that a repeated click does nothing.
fn unchanged_sales(context: &RequestContext, items: &[(SaleId, i64)]) -> ActionResult<Vec<SaleRow>> {
    context.app.try_read(|db| {
        let mut unchanged = Vec::new();
        for &(id, seen) in items {
            let sale =
                sales::get(db, id).ok().filter(|sale| sale.company_id == context.company().id).ok_or(NotFound)?;
            if sale.version == seen {
                unchanged.push(sale);
            }
        }
        Ok(unchanged)
    })
}

/// Names the message that says what was done.
fn outcome_key(
    context: &RequestContext,
    step: &Step,
    sales: &[SaleRow],
    may_issue: bool,
) -> ActionResult<&'static str> {
    if may_issue {
        return Ok("queued");
    }
    let waits = context.read(|db| {
        let now = sales.iter().map(|sale| sales::get(db, sale.id)).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(now.iter().any(|sale| sale.state.request().is_some()))
    })?;
    Ok(match step {
        _ if waits => "awaits_deletion",
        Step::Exclude { .. } => "excluded",
        Step::Unlink => "unlinked",
        _ => "saved",
    })
}

/// A setting saved from one sale's page also releases the others that lacked it.
fn sharing_cause(context: &RequestContext, sale: &SaleRow) -> ActionResult<Vec<SaleRow>> {
    let Some(cause) = sale.state.cause() else { return Ok(Vec::new()) };
    let mut alike = context.read(|db| worklist::sales(db, sale.company_id, &Topic::Review(cause), MAX_AT_ONCE - 1))?;
    alike.retain(|other| other.id != sale.id);
    Ok(alike)
}

/// The buyer's name on the document.
enum PrintedName {
    Own,
    /// Another customer at the provider holds the name.
    Altered(String),
    /// The provider did not answer.
    Unknown,
}

/// What one sale would become.
struct Sample<'a> {
    sale: &'a SaleRow,
    document: Option<(Box<Plan>, Box<Party>)>,
    printed_name: PrintedName,
    /// Why it would get no document, in words.
    reasons: Vec<String>,
}

#[derive(Template)]
#[template(path = "queue/preview.html")]
struct Preview<'a> {
    context: &'a RequestContext,
    sales: &'a [SaleRow],
    /// The setting that is saved first, in words.
    setting: Option<String>,
    /// Those that have another reason too, and so will come back.
    held_back: usize,
    samples: Vec<Sample<'a>>,
    button: String,
}

fn preview(context: &RequestContext, fix: &Fix, sales: &[SaleRow]) -> ActionResult<Reply> {
    let company = context.company();
    let policy = fix.policy(company)?;
    // For a sale that keeps its invoice, only the receipt or the e-mail is sent again.
    let gets_an_invoice = |sale: &&SaleRow| !sale.state.has_invoice() || matches!(fix.step, Step::Replace { .. });
    let to_issue: Vec<&SaleRow> = sales.iter().filter(gets_an_invoice).collect();
    let (shown, rest) = to_issue.split_at(to_issue.len().min(MAX_SAMPLES));
    let samples = shown.iter().map(|sale| sample(context, fix, &policy, sale)).collect::<ActionResult<Vec<_>>>()?;
    let held_back = samples.iter().filter(|sample| sample.document.is_none()).count()
        + rest.iter().filter(|sale| has_several_causes(sale)).count();
    let button = match to_issue.len() - held_back {
        _ if to_issue.is_empty() => context.t("preview-send-again"),
        0 => context.t("preview-save"),
        count if company.finalises(sales[0].live) => {
            let planned = samples.iter().find_map(|sample| sample.document.as_ref());
            let kind = planned.map_or(policy.document.kind, |(plan, _)| plan.kind);
            context.tn(format!("preview-issue-{kind}"), count)
        }
        count => context.tn("preview-draft", count),
    };
    let setting = fix.setting.as_ref().map(|setting| match setting {
        Setting::Rule(_) => context.t("preview-saves-rule"),
        Setting::Series { .. } => context.t("preview-saves-series"),
        _ => context.t("preview-saves-default"),
    });
    context.page(&context.t("preview-title"), &Preview { context, sales, setting, held_back, samples, button })
}

fn sample<'a>(context: &RequestContext, fix: &Fix, policy: &Policy, sale: &'a SaleRow) -> ActionResult<Sample<'a>> {
    let mut sample = Sample { sale, document: None, printed_name: PrintedName::Own, reasons: Vec::new() };
    match decisions::preview(&context.app, context.company(), policy, sale, fix.added_decisions())? {
        Verdict::Issue(plan, party) => {
            sample.printed_name = match context.company().provider()?.printed_name(&party) {
                Ok(None) => PrintedName::Own,
                Ok(Some(name)) => PrintedName::Altered(name),
                Err(_) => PrintedName::Unknown,
            };
            sample.document = Some((plan, party));
        }
        Verdict::Review(reasons) => {
            sample.reasons = reasons.iter().map(|reason| reason.say(context.language)).collect()
        }
        Verdict::Skip(reason) => sample.reasons = vec![reason.say(context.language)],
    }
    Ok(sample)
}

fn has_several_causes(sale: &SaleRow) -> bool {
    let reasons = sale.state.reasons();
    reasons.iter().any(|reason| reason.cause() != reasons[0].cause())
}
