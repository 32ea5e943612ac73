//! Applies a fix to sales. Whatever can lead to a document is shown first.

use super::selection::MAX_AT_ONCE;
use super::{fix_form, preview};
use crate::actions::fix::{Fix, Step};
use crate::app::{ActionResult, NotFound};
use crate::store::SaleId;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::worklist::{self, Topic};
use crate::web::console::{Reply, RequestContext};

/// `items` are sales' ids with the versions that were on the page. `back` is where to go afterwards.
pub fn submit(context: &RequestContext, items: &[(SaleId, i64)], back: &str) -> ActionResult<Reply> {
    submit_fix(context, items, back, |sales| Ok(fix_form::read(context, sales)?))
}

/// The same, with the fix that `read` gives for the sales.
pub fn submit_fix(
    context: &RequestContext,
    items: &[(SaleId, i64)],
    back: &str,
    read: impl FnOnce(&[SaleRow]) -> ActionResult<Fix>,
) -> ActionResult<Reply> {
    let (mut sales, mut overtaken) = split_by_version(context, items)?;
    if sales.is_empty() {
        return context.with_overtaken(Reply::nothing_done(back), &overtaken);
    }
    let fix = read(&sales)?;
    let may_issue = sales.iter().any(|sale| fix.step.may_issue(sale));
    if may_issue && !context.is_confirmed() {
        if fix.setting.is_some() && context.params.given("id").is_some() {
            sales.extend(sharing_cause(context, &sales[0])?);
        }
        return preview::show(context, &fix, &sales);
    }
    let step = fix.step.clone();
    let passed_over = fix.apply(&context.app, context.actor(), context.company(), &sales)?;
    let reply = match step {
        _ if passed_over.len() == sales.len() => Reply::nothing_done(back),
        Step::Unlink => Reply::done(back, "unlinked"),
        Step::Decide { .. } | Step::UndoDecisions | Step::KeepWithholding(_) if !may_issue => {
            Reply::done(back, "saved")
        }
        _ => context.report(back)?,
    };
    overtaken.extend(passed_over.iter().map(|sale| sale.stripe_id.clone()));
    context.with_overtaken(reply, &overtaken)
}

/// The sales that nobody has changed since the page was drawn, and the Stripe ids of the others.
fn split_by_version(context: &RequestContext, items: &[(SaleId, i64)]) -> ActionResult<(Vec<SaleRow>, Vec<String>)> {
    context.app.try_read(|db| {
        let mut unchanged = Vec::new();
        let mut changed = Vec::new();
        for &(id, seen) in items {
            let sale =
                sales::get(db, id).ok().filter(|sale| sale.company_id == context.company().id).ok_or(NotFound)?;
            if sale.version == seen {
                unchanged.push(sale);
            } else {
                changed.push(sale.stripe_id);
            }
        }
        Ok((unchanged, changed))
    })
}

/// A setting saved from one sale's page also releases the others that lacked it.
fn sharing_cause(context: &RequestContext, sale: &SaleRow) -> ActionResult<Vec<SaleRow>> {
    let Some(cause) = sale.state.cause() else { return Ok(Vec::new()) };
    let mut alike = context.read(|db| worklist::sales(db, sale.company_id, &Topic::Review(cause), MAX_AT_ONCE - 1))?;
    alike.retain(|other| other.id != sale.id);
    Ok(alike)
}
