//! The audit trail: its page, and its entries in words.

use askama::Template;
use jiff::ToSpan;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::app::ActionResult;
use crate::fiscal::{Period, calendar, lisbon};
use crate::store::access::audit::{self, AuditEntry, AuditFilter};
use crate::store::access::users::{self, Role};
use crate::store::billing::{refunds, sales};
use crate::store::review::worklist::Topic;
use crate::store::{Db, UserId};

const PAGE_SIZE: usize = 100;
/// Those that are not a person's e-mail address. Each has the message `actor-{name}`.
const OTHER_ACTORS: [&str; 2] = ["cli", audit::STRANGER];

pub fn routes() -> Vec<Route> {
    vec![
        Section::Settings
            .get("/settings/audit", Access::Admin, show)
            .or_show(|context| page(context, Vec::new(), None)),
    ]
}

/// What an entry is about.
enum Subject {
    Words(String),
    Link {
        text: String,
        href: String,
    },
    /// As it was recorded, for whoever opens the details, and the month that it starts with.
    Recorded {
        text: String,
        month: Option<String>,
    },
    None,
}

#[derive(Template)]
#[template(path = "people/audit.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<(AuditEntry, Subject)>,
    people: Vec<(String, String)>,
    actions: Vec<(String, String)>,
    older: Option<String>,
}

impl RequestContext {
    pub fn say_actor(&self, actor: impl AsRef<str>) -> String {
        let actor = actor.as_ref();
        if OTHER_ACTORS.contains(&actor) { self.name("actor", actor) } else { actor.to_owned() }
    }

    /// Who did what, and when.
    pub(super) fn say_act(&self, act: &AuditEntry) -> String {
        format!("{}, {}: {}.", self.say_actor(&act.actor), self.time(act.at), self.name("audit", &act.action))
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let filter = filter(context)?;
    let mut entries = context.read(|db| audit::latest(db, &filter, PAGE_SIZE + 1))?;
    let older = context.next_page(&mut entries, PAGE_SIZE, |entry| entry.id);
    let subjects: Vec<_> = context.read(|db| entries.iter().map(|entry| subject(context, db, entry)).collect())?;
    page(context, entries.into_iter().zip(subjects).collect(), older)
}

fn page(context: &RequestContext, rows: Vec<(AuditEntry, Subject)>, older: Option<String>) -> ActionResult<Reply> {
    let mut people = vec![(String::new(), context.t("audit-anyone"))];
    people.extend(context.read(users::all)?.into_iter().map(|user| (user.id.to_string(), user.name)));
    let mut actions = context.options("audit", context.read(audit::actions)?);
    actions.sort_by(|one, other| one.1.cmp(&other.1));
    actions.insert(0, (String::new(), context.t("audit-anything")));
    context.page(&context.t("tab-audit"), &Page { context, rows, people, actions, older })
}

fn filter(context: &RequestContext) -> ActionResult<AuditFilter> {
    let midnight = |field: &str, days_later: i32| -> ActionResult<_> {
        let Some(typed) = context.query.given(field) else { return Ok(None) };
        let day = calendar::parse_date(typed).map_err(|refusal| refusal.in_field(field))?;
        Ok(Some(lisbon().to_timestamp((day + days_later.days()).into())?))
    };
    let company = context.query.given("company").map(|slug| context.company_by_slug(slug)).transpose()?;
    let person = context.query.parse::<UserId>("person").map(|id| context.read(|db| users::get(db, id))).transpose()?;
    Ok(AuditFilter {
        company: company.map(|company| company.id),
        actor: person.flatten().map(|user| user.email),
        action: context.query.given("action").map(str::to_owned),
        since: midnight("from", 0)?,
        until: midnight("to", 1)?,
        before: context.query.parse("before"),
    })
}

fn subject(context: &RequestContext, db: &Db, entry: &AuditEntry) -> anyhow::Result<Subject> {
    let recorded = entry.subject.as_str();
    let company = entry.company_id.and_then(|id| context.directory.by_id(id));
    if recorded.is_empty() || company.is_some_and(|company| company.settings.slug == recorded) {
        return Ok(Subject::None);
    }
    if let Some(company) = company {
        if let Some(sale) = sales::find(db, company.id, recorded)? {
            let text = format!("{} · {}", context.day(sale.tax_point), context.money(sale.total, &sale.currency));
            return Ok(Subject::Link { text, href: context.sale_url(&sale) });
        }
        if let Some(refund) = refunds::find(db, company.id, recorded)? {
            let text = context.money(refund.stripe.amount, &refund.stripe.currency);
            return Ok(Subject::Link { text, href: context.refund_url(&refund) });
        }
    }
    if let Some(words) = words(context, &entry.action, recorded) {
        return Ok(Subject::Words(words));
    }
    let month = recorded.split_once(": ").and_then(|(start, _)| say_period(context, start));
    Ok(Subject::Recorded { text: recorded.to_owned(), month })
}

fn say_period(context: &RequestContext, recorded: &str) -> Option<String> {
    Some(context.period(recorded.parse::<Period>().ok()?))
}

fn words(context: &RequestContext, action: &str, recorded: &str) -> Option<String> {
    let first_word = recorded.split([' ', ':']).next()?;
    match action {
        "user_added" | "user_changed" => Some(say_access(context, recorded).unwrap_or_else(|| first_word.to_owned())),
        "finding_explained" => Some(Topic::Finding(first_word.parse().ok()?).title(context.language)),
        "signed_in" | "sign_in_failed" | "token_created" | "token_revoked" | "mail_saved" => Some(recorded.to_owned()),
        _ if recorded.contains('@') => Some(recorded.to_owned()),
        _ => say_period(context, recorded),
    }
}

/// From `ana@example.com (accountant of [oficina, escola], disabled)`, as `actions::people` records it.
fn say_access(context: &RequestContext, recorded: &str) -> Option<String> {
    let (email, access) = recorded.strip_suffix(')')?.split_once(" (")?;
    let role: Role = access.split([' ', ',']).next()?.parse().ok()?;
    let companies = match access.split(['[', ']']).nth(1) {
        None => context.t("all-companies"),
        Some("") => context.t("people-no-company"),
        Some(slugs) => {
            let name = |slug| context.directory.by_slug(slug).map_or(slug, |company| &company.settings.name);
            slugs.split(", ").map(name).collect::<Vec<_>>().join("; ")
        }
    };
    let mut parts = vec![email.to_owned(), context.name("role", role), companies];
    if access.ends_with(", disabled") {
        parts.push(context.t("people-disabled"));
    }
    Some(parts.join(" · "))
}
