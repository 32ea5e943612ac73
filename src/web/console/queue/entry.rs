//! A group of the queue in words.

use super::PLACE;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{AtProvider, Reason};
use crate::store::Db;
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::views::activity::Volume;
use crate::web::console::RequestContext;
use crate::web::console::format::Badge;

pub(super) struct Entry {
    pub title: String,
    pub company: String,
    pub badges: Vec<Badge>,
    /// Such as `3 sales`. Empty for a problem that holds up none.
    pub counted: String,
    pub amount: String,
    pub since: String,
}

impl Entry {
    /// `held` is what a problem keeps from being issued.
    pub fn of(context: &RequestContext, group: &Group, held: Option<Volume>) -> Self {
        let Group { company_id, topic, count, oldest, euros } = group;
        let company = context.directory.by_id(*company_id);
        let mut badges = match (topic, company) {
            _ if group.stops_the_server() => vec![context.badge("bad", "queue-server-stopped")],
            (Topic::Problem(_), _) => vec![context.badge("bad", "queue-stopped")],
            (_, Some(company)) if topic.has_deadline() => context.deadline(company, oldest),
            _ => Vec::new(),
        };
        if company.is_some_and(|company| company.live == Some(false)) {
            badges.push(context.badge("plain", "test-mode"));
        }
        let held = held.unwrap_or_default();
        let (counted, euros) = match topic {
            Topic::Problem(_) if held.sales == 0 => (String::new(), held.euros),
            Topic::Problem(_) => (context.tn("count-waiting", held.sales), held.euros),
            Topic::Review(_) | Topic::Late(_) => (context.tn("count-sales", count), *euros),
            Topic::Credit(_) => (context.tn("count-refunds", count), *euros),
            Topic::Finding(_) => (context.tn("count-cases", count), *euros),
        };
        Self {
            title: topic.title(context.language),
            company: company.map_or_else(|| context.t("queue-server"), |company| company.settings.name.clone()),
            badges,
            counted,
            amount: if euros.is_zero() { String::new() } else { context.euros(euros) },
            since: context.t1("queue-since", "day", context.day(oldest)),
        }
    }

    /// How many, how much and since when.
    pub fn extent(&self) -> String {
        let parts = [&self.counted, &self.amount, &self.since];
        parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(" · ")
    }
}

/// The group's page. `place` is its place among those that take a fix.
pub(super) fn url(context: &RequestContext, group: &Group, place: usize) -> String {
    let slug = context.directory.by_id(group.company_id).map(|company| &company.settings.slug);
    let page = match (slug, &group.topic) {
        (Some(slug), Topic::Problem(_)) => return format!("/companies/{slug}"),
        (None, Topic::Problem(_)) => return super::server::PAGE.to_owned(),
        (Some(slug), _) => format!("/companies/{slug}/queue"),
        (None, _) => "/server/queue".to_owned(),
    };
    let topic: String = url::form_urlencoded::byte_serialize(group.topic.to_string().as_bytes()).collect();
    let address = format!("{page}?topic={topic}&{PLACE}={place}&{}", context.query_of(&super::FILTERS));
    address.trim_end_matches('&').to_owned()
}

/// Describes the group's oldest member, since all share the cause.
pub(super) fn story(context: &RequestContext, db: &Db, group: &Group) -> anyhow::Result<String> {
    Ok(match &group.topic {
        Topic::Review(_) => {
            let oldest = worklist::sales(db, group.company_id, &group.topic, 1)?.pop();
            let Some(state) = oldest.map(|sale| sale.state) else { return Ok(String::new()) };
            let Some((reason, _)) = state.reasons().first().map(Reason::split_lines) else { return Ok(String::new()) };
            let documents = match reason.at_provider() {
                _ if state.has_invoice() => "documents-issued",
                AtProvider::Yes => "documents-some",
                AtProvider::Maybe => "documents-maybe",
                AtProvider::No => "documents-none",
            };
            format!("{} {}", reason.say(context.language), context.t(documents))
        }
        Topic::Late(SaleStatus::Pending) => context.t("documents-none"),
        Topic::Finding(kind) if group.count == 1 => {
            let finding = worklist::findings(db, group.company_id, *kind, 1)?.pop();
            finding.map(|finding| context.language.say(&format!("finding-{kind}"), &finding.args)).unwrap_or_default()
        }
        _ => String::new(),
    })
}
