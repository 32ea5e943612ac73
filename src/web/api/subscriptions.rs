//! A company's subscriptions, and the commands on one.

use actix_web::http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::{Call, Nothing, Reply, invalid};
use crate::actions::subscriptions::{self as actions, SubscriptionReport};
use crate::app::ActionResult;
use crate::fiscal::subscription::Command;
use crate::refusal::Refusal;
use crate::store::billing::subscriptions::{self, Filter};

const MAX_PAGE_SIZE: u32 = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    customer: Option<String>,
    client_reference_id: Option<String>,
    starting_after: Option<String>,
    limit: Option<u32>,
}

pub(super) fn list(call: &Call) -> ActionResult<Reply> {
    // A site that sends its user's missing id must not be handed everybody's subscriptions.
    if let Some((name, _)) =
        url::form_urlencoded::parse(call.query.as_bytes()).find(|(_, value)| value.trim().is_empty())
    {
        return Err(invalid(format!("`{name}` is empty")).into());
    }
    let search = call.query::<Search>()?;
    let company = &call.company;
    let limit = search.limit.unwrap_or(MAX_PAGE_SIZE);
    if !(1..=MAX_PAGE_SIZE).contains(&limit) {
        return Err(invalid(format!("`limit` goes from 1 to {MAX_PAGE_SIZE}")).into());
    }
    let mut rows = call.app.try_read(|db| {
        let after = match search.starting_after.as_deref().map(str::trim) {
            Some(id) => Some(subscriptions::find(db, company.id, id)?.ok_or_else(|| actions::unknown(id))?),
            None => None,
        };
        let filter = Filter {
            customer: search.customer.as_deref().map(str::trim),
            reference: search.client_reference_id.as_deref().map(|reference| company.reference_hash(reference)),
            after: after.as_ref(),
        };
        Ok(subscriptions::of_company(db, company.id, &filter, limit + 1)?)
    })?;
    let has_more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    let data: Vec<SubscriptionReport> = rows.into_iter().map(Into::into).collect();
    Ok(Reply::json(StatusCode::OK, &json!({ "data": data, "has_more": has_more })))
}

pub(super) fn show(call: &Call, id: &str) -> ActionResult<Reply> {
    call.query::<Nothing>()?;
    let row = call.app.store.read(|db| subscriptions::find(db, call.company.id, id))?;
    Ok(Reply::json(StatusCode::OK, &SubscriptionReport::from(row.ok_or_else(|| actions::unknown(id))?)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cancel {
    #[serde(default)]
    now: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    price: String,
    item: Option<String>,
}

pub(super) fn command(call: &Call, id: &str, verb: &str) -> ActionResult<Reply> {
    if !call.token.writes {
        return Err(Refusal::TokenReadOnly.into());
    }
    call.query::<Nothing>()?;
    let command = match verb {
        "pause" => call.body().map(|Nothing {}| Command::Pause),
        "resume" => call.body().map(|Nothing {}| Command::Resume),
        "keep" => call.body().map(|Nothing {}| Command::Keep),
        "cancel" => call.body().map(|Cancel { now }| if now { Command::CancelNow } else { Command::Cancel }),
        "change" => call.body().and_then(|Change { price, item }| actions::change(&price, item.as_deref())),
        _ => Err(Refusal::RouteUnknown),
    }?;
    let changed = actions::command(call.app, &format!("api:{}", call.token.name), &call.company, id, &command)?;
    Ok(Reply::json(StatusCode::OK, &json!({ "id": id, "changed": changed })))
}
