//! The events that Stripe sent, or that the sweep found, each with its state and a way to run it again.

use askama::Template;

use super::format::Badge;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::findings;
use crate::app::{ActionResult, NotFound};
use crate::store::billing::events::{self, EventRow, EventState};
use crate::store::billing::sales;
use crate::store::views::listing::{self, EventFilter};
use crate::stripe::event;

const PAGE_SIZE: usize = 50;
const FILTERS: [&str; 4] = ["company", "kind", "state", "before"];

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
    /// What was sold, and the sale's address.
    sale: Option<(String, String)>,
}

#[derive(Template)]
#[template(path = "events.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<Row>,
    kinds: Vec<(String, String)>,
    states: Vec<(String, String)>,
    older: Option<String>,
}

fn list(context: &RequestContext) -> ActionResult<Reply> {
    let filter = EventFilter {
        companies: context.scope(&context.chosen_companies()?),
        kind: context.query.given("kind").map(str::to_owned),
        state: context.query.parse("state"),
        before: context.query.parse("before").unwrap_or(i64::MAX),
    };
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
                sale: match sales::find_by_any_id(db, event.company_id, &event.subject)? {
                    Some(sale) => Some((context.glance(db, &sale)?.sold, context.sale_url(&sale))),
                    None => None,
                },
                event,
            })
        };
        listing::events(db, &filter, PAGE_SIZE + 1)?.into_iter().map(row).collect()
    })?;
    let older = context.next_page(&mut rows, PAGE_SIZE, |row| row.event.id);
    let mut kinds = vec![(String::new(), context.t("audit-anything"))];
    kinds.extend(event::platform_types().map(|kind| (kind.to_owned(), say_kind(context, kind))));
    let states = [EventState::Failed, EventState::Processing, EventState::Processed, EventState::Ignored];
    let states = [vec![(String::new(), context.t("all-states"))], context.options("event", states)].concat();
    context.page(&context.t("nav-events"), &Page { context, rows, kinds, states, older })
}

fn say_kind(context: &RequestContext, kind: &str) -> String {
    let key = format!("stripe-event-{}", kind.replace('.', "-"));
    context.t(if context.language.knows(&key) { &key } else { "stripe-event-other" })
}

fn replay(context: &RequestContext) -> ActionResult<Reply> {
    let event =
        context.read(|db| events::find(db, context.company().id, context.params.text("id")))?.ok_or(NotFound)?;
    findings::replay_event(&context.app, context.actor(), event.company_id, &event.stripe_id)?;
    let list = format!("/events?{}", context.query_of(&FILTERS));
    Ok(Reply::done(list.trim_end_matches('?'), "trying_again"))
}
