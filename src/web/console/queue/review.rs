//! Applies a fix to sales. Whatever can lead to a document is shown first.

use anyhow::Result;
use askama::Template;

use super::fix_form;
use super::group::MAX_AT_ONCE;
use crate::actions::decisions;
use crate::actions::fix::{Fix, Setting, Step};
use crate::fiscal::{Party, Plan, Policy, Verdict};
use crate::store::SaleId;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::worklist::{self, Topic};
use crate::web::console::{Missing, Reply, RequestContext};

/// Each costs a read of Stripe.
const MAX_SAMPLES: usize = 3;

/// `items` are sales' ids with the versions that were on the page. `back` is where to go afterwards.
pub fn submit(v: &RequestContext, items: &[(SaleId, i64)], back: &str) -> Result<Reply> {
    let mut sales = unchanged_sales(v, items)?;
    if sales.is_empty() {
        return Ok(Reply::done_for(0, back, "queued"));
    }
    let fix = fix_form::read(v, &sales)?;
    let may_issue = sales.iter().any(|sale| fix.step.may_issue(sale));
    if may_issue && v.form.given("confirmed").is_none() {
        if fix.setting.is_some() && v.params.given("id").is_some() {
            sales.extend(sharing_cause(v, &sales[0])?);
        }
        return preview(v, &fix, &sales);
    }
    let step = fix.step.clone();
    let count = fix.apply(&v.app, v.actor(), v.company(), &sales)?;
    Ok(Reply::done_for(count, back, outcome_key(v, &step, &sales, may_issue)?))
}

/// Those that nobody has changed since the page was drawn, so that a repeated click does nothing.
fn unchanged_sales(v: &RequestContext, items: &[(SaleId, i64)]) -> Result<Vec<SaleRow>> {
    v.read(|db| {
        let mut unchanged = Vec::new();
        for &(id, seen) in items {
            let sale = sales::get(db, id).ok().filter(|sale| sale.company_id == v.company().id).ok_or(Missing)?;
            if sale.version == seen {
                unchanged.push(sale);
            }
        }
        Ok(unchanged)
    })
}

/// Names the message that says what was done.
fn outcome_key(v: &RequestContext, step: &Step, sales: &[SaleRow], may_issue: bool) -> Result<&'static str> {
    if may_issue {
        return Ok("queued");
    }
    let waits = v.read(|db| {
        let now = sales.iter().map(|sale| sales::get(db, sale.id)).collect::<Result<Vec<_>>>()?;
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
fn sharing_cause(v: &RequestContext, sale: &SaleRow) -> Result<Vec<SaleRow>> {
    let Some(cause) = sale.state.cause() else { return Ok(Vec::new()) };
    let mut alike = v.read(|db| worklist::sales(db, sale.company_id, &Topic::Review(cause), MAX_AT_ONCE - 1))?;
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
    v: &'a RequestContext,
    sales: &'a [SaleRow],
    /// The setting that is saved first, in words.
    setting: Option<String>,
    /// Those that have another reason too, and so will come back.
    held_back: usize,
    samples: Vec<Sample<'a>>,
    button: String,
}

fn preview(v: &RequestContext, fix: &Fix, sales: &[SaleRow]) -> Result<Reply> {
    let company = v.company();
    let policy = fix.policy(company)?;
    // For a sale that keeps its invoice, only the receipt or the e-mail is sent again.
    let gets_an_invoice = |sale: &&SaleRow| !sale.state.has_invoice() || matches!(fix.step, Step::Replace { .. });
    let to_issue: Vec<&SaleRow> = sales.iter().filter(gets_an_invoice).collect();
    let (shown, rest) = to_issue.split_at(to_issue.len().min(MAX_SAMPLES));
    let samples = shown.iter().map(|sale| sample(v, fix, &policy, sale)).collect::<Result<Vec<_>>>()?;
    let held_back = samples.iter().filter(|sample| sample.document.is_none()).count()
        + rest.iter().filter(|sale| has_several_causes(sale)).count();
    let button = match to_issue.len() - held_back {
        _ if to_issue.is_empty() => v.t("preview-send-again"),
        0 => v.t("preview-save"),
        count if company.finalises(sales[0].live) => v.tn(format!("preview-issue-{}", policy.document.kind), count),
        count => v.tn("preview-draft", count),
    };
    let setting = fix.setting.as_ref().map(|setting| match setting {
        Setting::Rule(_) => v.t("preview-saves-rule"),
        Setting::Series { .. } => v.t("preview-saves-series"),
        _ => v.t("preview-saves-default"),
    });
    v.page(&v.t("preview-title"), &Preview { v, sales, setting, held_back, samples, button })
}

fn sample<'a>(v: &RequestContext, fix: &Fix, policy: &Policy, sale: &'a SaleRow) -> Result<Sample<'a>> {
    let mut sample = Sample { sale, document: None, printed_name: PrintedName::Own, reasons: Vec::new() };
    match decisions::preview(&v.app, v.company(), policy, sale, fix.added_decisions())? {
        Verdict::Issue(plan, party) => {
            sample.printed_name = match v.company().provider()?.printed_name(&party) {
                Ok(None) => PrintedName::Own,
                Ok(Some(name)) => PrintedName::Altered(name),
                Err(_) => PrintedName::Unknown,
            };
            sample.document = Some((plan, party));
        }
        Verdict::Review(reasons) => sample.reasons = reasons.iter().map(|reason| reason.say(v.language)).collect(),
        Verdict::Skip(reason) => sample.reasons = vec![reason.say(v.language)],
    }
    Ok(sample)
}

fn has_several_causes(sale: &SaleRow) -> bool {
    let reasons = sale.state.reasons();
    reasons.iter().any(|reason| reason.cause() != reasons[0].cause())
}
