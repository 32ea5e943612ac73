//! The items that a person ticked in a list.

use std::str::FromStr;

use crate::refusal::Refusal;
use crate::web::console::RequestContext;

/// The most that one click acts on. What is left stays in the queue.
pub const MAX_AT_ONCE: i64 = 5000;

/// The ticked items, each as its id and the version that was on the page.
pub fn ticked<Id: FromStr>(context: &RequestContext) -> Result<Vec<(Id, i64)>, Refusal> {
    let items: Vec<_> =
        context.form.all("item").into_iter().filter_map(parse_item).take(MAX_AT_ONCE as usize).collect();
    if items.is_empty() {
        return Err(Refusal::NothingTicked);
    }
    Ok(items)
}

fn parse_item<Id: FromStr>(item: &str) -> Option<(Id, i64)> {
    let (id, version) = item.split_once(':')?;
    Some((id.parse().ok()?, version.parse().ok()?))
}
