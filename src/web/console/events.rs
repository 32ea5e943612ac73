//! The events that Stripe sent, or that the sweep found, each with its state and a way to run it again.

use askama::Template;

use super::format::Badge;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::findings;
use crate::app::{ActionResult, NotFound};
use crate::store::billing::events::{self, EventRow, EventState};
use crate::store::billing::sales;
use crate::store::views::listing;

const PAGE_SIZE: usize = 50;

pub fn routes() -> Vec<Route> {
    vec![
        Section::Events.get("/events", Access::Read, list),
        Section::Events.post("/companies/{slug}/events/{id}/replay", Access::Write, replay),
    ]
}

struct Row {
    event: EventRow,
    slug: String,
    company: String,
    state: Badge,
    sale_url: Option<String>,
}

#[derive(Template)]
#[template(path = "events.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<Row>,
    older: Option<String>,
}

fn list(context: &RequestContext) -> ActionResult<Reply> {
    let companies = context.scope(&context.chosen_companies()?);
    let mut rows: Vec<Row> = context.app.try_read(|db| {
        let row = |event: EventRow| {
            let settings = &context.company_by_id(event.company_id)?.settings;
            let tone = match event.state {
                EventState::Processed => "good",
                EventState::Processing => "info",
                EventState::Ignored => "plain",
                EventState::Failed => "bad",
            };
            Ok(Row {
                slug: settings.slug.clone(),
                company: settings.name.clone(),
                state: context.badge(tone, format!("event-{}", event.state)),
                sale_url: sales::find_by_any_id(db, event.company_id, &event.subject)?
                    .map(|sale| context.sale_url(&sale)),
                event,
            })
        };
        listing::events(db, companies.as_deref(), context.query.parse("before").unwrap_or(i64::MAX), PAGE_SIZE + 1)?
            .into_iter()
            .map(row)
            .collect()
    })?;
    let older = context.next_page(&mut rows, PAGE_SIZE, |row| row.event.id);
    context.page(&context.t("nav-events"), &Page { context, rows, older })
}

fn replay(context: &RequestContext) -> ActionResult<Reply> {
    let event =
        context.read(|db| events::find(db, context.company().id, context.params.text("id")))?.ok_or(NotFound)?;
    findings::replay_event(&context.app, context.actor(), event.company_id, &event.stripe_id)?;
    Ok(Reply::done(&format!("/events?company={}", context.company().settings.slug), "trying_again"))
}
