//! The home page: one queue for the firm, by legal deadline and grouped by cause.

use askama::Template;

use crate::app::ActionResult;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{AtProvider, Reason, deadline};
use crate::store::access::users;
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::{Db, SERVER, UserId};
use crate::web::console::format::Badge;
use crate::web::console::{Reply, RequestContext};

const PAGE_SIZE: usize = 25;

/// A group in words.
pub(super) struct Entry {
    pub title: String,
    pub company: String,
    pub badges: Vec<Badge>,
    /// How many, how much and since when.
    pub extent: String,
    /// What happened, and whether a document exists.
    pub story: String,
    pub advice: String,
    pub href: String,
}

impl Entry {
    pub fn of(context: &RequestContext, db: &Db, group: &Group) -> anyhow::Result<Self> {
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
        let amount = (!euros.is_zero()).then(|| context.euros(euros));
        let counted = match topic {
            Topic::Problem(_) => None,
            Topic::Review(_) | Topic::Late(_) => Some(context.tn("count-sales", count)),
            Topic::Credit(_) => Some(context.tn("count-refunds", count)),
            Topic::Finding(_) => Some(context.tn("count-cases", count)),
        };
        let extent: Vec<String> = [counted, amount, Some(context.t1("queue-since", "day", context.day(oldest)))]
            .into_iter()
            .flatten()
            .collect();
        let encoded: String = url::form_urlencoded::byte_serialize(topic.to_string().as_bytes()).collect();
        Ok(Self {
            title: topic.title(context.language),
            company: company.map_or_else(|| context.t("queue-server"), |company| company.settings.name.clone()),
            badges,
            extent: extent.join(" · "),
            story: story(context, db, group)?,
            advice: topic.advice(context.language),
            href: match (company.map(|company| &company.settings.slug), topic) {
                (Some(slug), Topic::Problem(_)) => format!("/companies/{slug}"),
                (Some(slug), _) => format!("/companies/{slug}/queue?topic={encoded}"),
                (None, Topic::Problem(_)) => super::server::PAGE.to_owned(),
                (None, _) => format!("/server/queue?topic={encoded}"),
            },
        })
    }
}

/// Describes the group's oldest member, since all share the cause.
fn story(context: &RequestContext, db: &Db, group: &Group) -> anyhow::Result<String> {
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

#[derive(Template)]
#[template(path = "queue/home.html")]
struct Home<'a> {
    context: &'a RequestContext,
    figures: [(&'static str, i64); 4],
    entries: Vec<Entry>,
    reviewers: Vec<(String, String)>,
    is_filtered: bool,
    older: Option<String>,
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let people = context.read(users::all)?;
    let mut companies = context.chosen_companies()?;
    let reviews =
        |person: &users::User, company: &crate::app::Company| company.settings.reviewer.as_ref() == Some(&person.email);
    if let Some(id) = context.query.parse::<UserId>("reviewer") {
        companies.retain(|company| people.iter().any(|person| person.id == id && reviews(person, company)));
    }
    let is_filtered = context.query.given("company").or(context.query.given("reviewer")).is_some();
    let is_shown = |group: &&Group| match group.company_id {
        SERVER => !is_filtered || group.stops_the_server(),
        id => companies.iter().any(|company| company.id == id),
    };
    let groups: Vec<&Group> = context.worklist()?.iter().filter(is_shown).collect();

    let sum =
        |wanted: fn(&Topic) -> bool| groups.iter().filter(|group| wanted(&group.topic)).map(|group| group.count).sum();
    let oldest_in_time = deadline::oldest_in_time(context.today());
    let ids: Vec<_> = companies.iter().filter(|company| !company.is_archived).map(|company| company.id).collect();
    let figures = [
        ("figure-to-invoice", sum(Topic::has_deadline)),
        ("figure-past-deadline", context.read(|db| worklist::count_due_before(db, &ids, oldest_in_time))?),
        ("figure-credits", sum(|topic| matches!(topic, Topic::Credit(_)))),
        ("figure-others", sum(|topic| matches!(topic, Topic::Problem(_) | Topic::Finding(_)))),
    ];
    let skipped = context.query.parse::<usize>("before").unwrap_or(0);
    let mut page: Vec<_> = groups.into_iter().enumerate().skip(skipped).take(PAGE_SIZE + 1).collect();
    let older = context.next_page(&mut page, PAGE_SIZE, |(index, _)| index + 1);
    let entries = context.read(|db| page.iter().map(|(_, group)| Entry::of(context, db, group)).collect())?;
    let named = people.iter().filter(|person| context.companies().iter().any(|company| reviews(person, company)));
    let reviewers = [(String::new(), context.t("all-reviewers"))]
        .into_iter()
        .chain(named.map(|person| (person.id.to_string(), person.name.clone())));
    context.page(
        &context.t("nav-queue"),
        &Home { context, figures, entries, reviewers: reviewers.collect(), is_filtered, older },
    )
}
