//! The home page: one queue for the firm, by legal deadline and grouped by cause.

use askama::Template;

use crate::app::ActionResult;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::{AtProvider, Reason, calendar};
use crate::store::access::users;
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::{Db, SERVER, UserId};
use crate::web::console::format::Badge;
use crate::web::console::{Reply, RequestContext};

const PAGE: usize = 25;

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
    pub fn of(v: &RequestContext, db: &Db, group: &Group) -> anyhow::Result<Self> {
        let Group { company_id, topic, count, oldest, euros } = group;
        let company = v.directory.by_id(*company_id);
        let mut badges = match (topic, company) {
            (Topic::Problem(_), _) => vec![v.badge("bad", "queue-stopped")],
            (_, Some(company)) if topic.has_deadline() => v.deadline(company, oldest),
            _ => Vec::new(),
        };
        badges.extend(company.filter(|company| company.live == Some(false)).map(|_| v.badge("plain", "test-mode")));
        let amount = (!euros.is_zero()).then(|| v.euros(euros));
        let counted = match topic {
            Topic::Problem(_) => None,
            Topic::Review(_) | Topic::Late(_) => Some(v.tn("count-sales", count)),
            Topic::Credit(_) => Some(v.tn("count-refunds", count)),
            Topic::Finding(_) => Some(v.tn("count-cases", count)),
        };
        let extent: Vec<String> =
            [counted, amount, Some(v.t1("queue-since", "day", v.day(oldest)))].into_iter().flatten().collect();
        let encoded: String = url::form_urlencoded::byte_serialize(topic.to_string().as_bytes()).collect();
        Ok(Self {
            title: topic.title(v.language),
            company: company.map_or_else(|| v.t("queue-server"), |company| company.settings.name.clone()),
            badges,
            extent: extent.join(" · "),
            story: story(v, db, group)?,
            advice: topic.advice(v.language),
            href: match (company.map(|company| &company.settings.slug), topic) {
                (Some(slug), Topic::Problem(_)) => format!("/companies/{slug}"),
                (Some(slug), _) => format!("/companies/{slug}/queue?topic={encoded}"),
                (None, _) => format!("/server/queue?topic={encoded}"),
            },
        })
    }
}

/// Told by the group's oldest member, since they share their cause.
fn story(v: &RequestContext, db: &Db, group: &Group) -> anyhow::Result<String> {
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
            format!("{} {}", reason.say(v.language), v.t(documents))
        }
        Topic::Late(SaleStatus::Pending) => v.t("documents-none"),
        Topic::Finding(kind) if group.count == 1 => {
            let finding = worklist::findings(db, group.company_id, *kind, 1)?.pop();
            finding.map(|finding| v.language.say(&format!("finding-{kind}"), &finding.args)).unwrap_or_default()
        }
        _ => String::new(),
    })
}

#[derive(Template)]
#[template(path = "queue/home.html")]
struct Home<'a> {
    v: &'a RequestContext,
    figures: [(&'static str, i64); 4],
    entries: Vec<Entry>,
    reviewers: Vec<(String, String)>,
    is_filtered: bool,
    older: Option<String>,
}

pub(super) fn show(v: &RequestContext) -> ActionResult<Reply> {
    let people = v.read(users::all)?;
    let mut companies = v.chosen_companies()?;
    let reviews =
        |person: &users::User, company: &crate::app::Company| company.settings.reviewer.as_ref() == Some(&person.email);
    if let Some(id) = v.query.parse::<UserId>("reviewer") {
        companies.retain(|company| people.iter().any(|person| person.id == id && reviews(person, company)));
    }
    let is_filtered = v.query.given("company").or(v.query.given("reviewer")).is_some();
    let is_shown = |group: &&Group| match group.company_id {
        SERVER => !is_filtered,
        id => companies.iter().any(|company| company.id == id),
    };
    let groups: Vec<&Group> = v.worklist()?.iter().filter(is_shown).collect();

    let sum =
        |wanted: fn(&Topic) -> bool| groups.iter().filter(|group| wanted(&group.topic)).map(|group| group.count).sum();
    let last_in_time =
        v.today().series(jiff::Span::new().days(-1)).take_while(|&day| calendar::deadline(day) >= v.today()).last();
    let ids: Vec<_> = companies.iter().map(|company| company.id).collect();
    let figures = [
        ("figure-to-invoice", sum(Topic::has_deadline)),
        ("figure-past-deadline", v.read(|db| worklist::count_due_before(db, &ids, last_in_time.unwrap_or(v.today())))?),
        ("figure-credits", sum(|topic| matches!(topic, Topic::Credit(_)))),
        ("figure-others", sum(|topic| matches!(topic, Topic::Problem(_) | Topic::Finding(_)))),
    ];
    let skipped = v.query.parse::<usize>("before").unwrap_or(0);
    let mut page: Vec<_> = groups.into_iter().enumerate().skip(skipped).take(PAGE + 1).collect();
    let older = v.next_page(&mut page, PAGE, |(index, _)| index + 1);
    let entries = v.read(|db| page.iter().map(|(_, group)| Entry::of(v, db, group)).collect())?;
    let named = people.iter().filter(|person| v.companies().iter().any(|company| reviews(person, company)));
    let reviewers = [(String::new(), v.t("all-reviewers"))]
        .into_iter()
        .chain(named.map(|person| (person.id.to_string(), person.name.clone())));
    v.page(&v.t("nav-queue"), &Home { v, figures, entries, reviewers: reviewers.collect(), is_filtered, older })
}
