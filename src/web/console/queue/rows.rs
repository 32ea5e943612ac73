//! The rows inside a group, and which of them a form applies to.

use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use super::selection::{MAX_AT_ONCE, ticked};
use crate::app::ActionResult;
use crate::fiscal::Remedy;
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sales::{self, SaleRow};
use crate::web::console::RequestContext;
use crate::web::console::glance::Glance;

/// One for each refund. `None` while its sale is unknown.
pub(super) fn refund_glances(context: &RequestContext, refunds: &[RefundRow]) -> ActionResult<Vec<Option<Glance>>> {
    let sales: Vec<SaleRow> =
        context.read(|db| refunds.iter().filter_map(|refund| refund.sale_id).map(|id| sales::get(db, id)).collect())?;
    let mut glances = context.named_glances(&sales)?.into_iter();
    Ok(refunds.iter().map(|refund| refund.sale_id.and_then(|_| glances.next())).collect())
}

/// Whether one tax is asked for over sales of different things or to different buyers. They then start unticked.
pub(super) fn may_need_different_taxes(remedies: &[Remedy], glances: &[Glance]) -> bool {
    let asks_for_a_tax = remedies.iter().any(|remedy| matches!(remedy, Remedy::StateTax { .. } | Remedy::StateTaxOnce));
    asks_for_a_tax && glances.windows(2).any(|pair| pair[0].sold != pair[1].sold || pair[0].buyer != pair[1].buyer)
}

/// The ticked items and, if the form asks for it, those of `whole_group` that its page had no room for.
/// Each is an id and a version. An item that was listed and left unticked is never among them.
pub(super) fn chosen<Id: FromStr + Display>(
    context: &RequestContext,
    whole_group: impl FnOnce() -> ActionResult<Vec<(Id, i64)>>,
) -> ActionResult<Vec<(Id, i64)>> {
    // A preview names each item, so that what is confirmed is exactly what was shown.
    if context.form.given("all").is_none() || context.is_confirmed() {
        return Ok(ticked(context)?);
    }
    let mut items: Vec<(Id, i64)> = ticked(context).unwrap_or_default();
    let mut seen: HashSet<String> = context.form.text("listed").split(',').map(str::to_owned).collect();
    seen.extend(items.iter().map(|(id, _)| id.to_string()));
    items.extend(whole_group()?.into_iter().filter(|(id, _)| !seen.contains(&id.to_string())));
    items.truncate(MAX_AT_ONCE as usize);
    Ok(items)
}
