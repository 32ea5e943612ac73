//! The home page: one queue for the firm, by legal deadline and grouped by cause.

use std::sync::Arc;

use askama::Template;

use super::entry::{self, Entry};
use crate::app::{ActionResult, Company};
use crate::fiscal::deadline;
use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::store::access::users::{self, User};
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::views::activity::{self, Volume};
use crate::store::{CompanyId, SERVER, UserId};
use crate::web::console::{Reply, RequestContext};

const PAGE_SIZE: usize = 50;

#[derive(Template)]
#[template(path = "queue/home.html")]
struct Home<'a> {
    context: &'a RequestContext,
    figures: [(&'static str, i64); 4],
    /// Each with its page's address.
    entries: Vec<(Entry, String)>,
    reviewers: Vec<(String, String)>,
    is_filtered: bool,
    older: Option<String>,
}

/// The companies that the page's filters leave.
struct Selection {
    companies: Vec<CompanyId>,
    is_filtered: bool,
}

fn reviews(person: &User, company: &Company) -> bool {
    company.settings.reviewer.as_ref() == Some(&person.email)
}

impl Selection {
    fn read(context: &RequestContext) -> ActionResult<Self> {
        let mut companies = context.chosen_companies()?;
        companies.retain(|company| !company.is_archived);
        if let Some(id) = context.query.parse::<UserId>("reviewer") {
            let reviewer = context.read(|db| users::get(db, id))?;
            companies.retain(|company| reviewer.as_ref().is_some_and(|person| reviews(person, company)));
        }
        let is_filtered = !context.query_of(&super::FILTERS).is_empty();
        Ok(Self { companies: companies.iter().map(|company| company.id).collect(), is_filtered })
    }

    fn shows(&self, group: &Group) -> bool {
        match group.company_id {
            SERVER => !self.is_filtered || group.stops_the_server(),
            id => self.companies.contains(&id),
        }
    }
}

/// The others wait for a service, or for a draft to be finalised at the provider. What was just fixed is among them for a moment.
fn takes_a_fix(group: &Group) -> bool {
    !matches!(group.topic, Topic::Problem(_) | Topic::Late(_) | Topic::Credit(CreditStatus::Approved))
}

/// The group that now has this place in the queue, which is the next one once a group is cleared. Else the queue.
pub fn next_url(context: &RequestContext, place: usize) -> ActionResult<String> {
    let selection = Selection::read(context)?;
    let groups = context.read_worklist()?;
    let next = groups.iter().filter(|group| selection.shows(group) && takes_a_fix(group)).nth(place);
    Ok(next.map_or_else(|| super::home_url(context), |group| entry::url(context, group, place)))
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let selection = Selection::read(context)?;
    let groups: Vec<&Group> = context.worklist()?.iter().filter(|group| selection.shows(group)).collect();
    let pending = context.read(|db| activity::pending(db, &selection.companies))?;
    let held_by = |group: &Group| -> Volume {
        let held = pending.iter().filter(|(company, _)| group.stops_the_server() || *company == group.company_id);
        held.map(|(_, volume)| *volume).sum()
    };

    let sum = |wanted: fn(&Topic) -> bool| -> i64 {
        groups.iter().filter(|group| wanted(&group.topic)).map(|group| group.count).sum()
    };
    let stuck = sum(|topic| topic.has_deadline() && *topic != Topic::Late(SaleStatus::Pending));
    let oldest_in_time = deadline::oldest_in_time(context.today());
    let past_deadline = context.read(|db| worklist::count_due_before(db, &selection.companies, oldest_in_time))?;
    let figures = [
        ("figure-to-invoice", stuck + pending.iter().map(|(_, volume)| volume.sales).sum::<i64>()),
        ("figure-past-deadline", past_deadline),
        ("figure-credits", sum(|topic| matches!(topic, Topic::Credit(_)))),
        ("figure-others", sum(|topic| matches!(topic, Topic::Problem(_) | Topic::Finding(_)))),
    ];

    let skipped = context.query.parse::<usize>("before").unwrap_or(0);
    let mut page: Vec<_> = groups.iter().enumerate().skip(skipped).take(PAGE_SIZE + 1).collect();
    let older = context.next_page(&mut page, PAGE_SIZE, |(index, _)| index + 1);
    let entries = page.into_iter().map(|(index, group)| {
        let place = groups[..index].iter().filter(|earlier| takes_a_fix(earlier)).count();
        (Entry::of(context, group, Some(held_by(group))), entry::url(context, group, place))
    });
    let home = Home {
        context,
        figures,
        entries: entries.collect(),
        reviewers: reviewers(context)?,
        is_filtered: selection.is_filtered,
        older,
    };
    context.page(&context.t("nav-queue"), &home)
}

fn reviewers(context: &RequestContext) -> ActionResult<Vec<(String, String)>> {
    let companies: Vec<&Arc<Company>> = context.companies();
    let mut people = context.read(users::all)?;
    people.retain(|person| companies.iter().any(|company| reviews(person, company)));
    let mut options = vec![(String::new(), context.t("all-reviewers"))];
    options.extend(people.into_iter().map(|person| (person.id.to_string(), person.name)));
    Ok(options)
}
