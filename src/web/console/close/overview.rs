//! The first page of a company's month: the verdict, the headline figures and the next thing to do.

use askama::Template;
use jiff::Timestamp;

use super::fixing::fix_url;
use super::{frame, path, report_for, tabs, tone};
use crate::app::{ActionResult, NotFound};
use crate::close::{Difference, DifferenceKind, MonthStatus, Obstacle, Report};
use crate::fiscal::Cents;
use crate::store::review::problems;
use crate::store::review::worklist::Topic;
use crate::web::console::companies::ProblemRow;
use crate::web::console::{Reply, RequestContext};

/// In the address while a person waits for the reading that they asked for.
pub const READING: &str = "reading";
const MAX_LISTED: usize = 10;
const REFRESH_SECONDS: u32 = 5;
/// A failed reading is tried again by itself, after a wait.
const REFRESH_SECONDS_AFTER_FAILURE: u32 = 30;

/// Each has the messages `close-next-{name}` and `close-next-{name}-about`.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Step {
    /// The reading that a person asked for has met an obstacle.
    Failed,
    /// The same, when nobody has just asked.
    Blocked,
    Reading,
    Resolve,
    /// Only documents that are on their way are missing.
    Wait,
    Reconcile,
    MonthUnderWay,
    Sign,
    Archive,
}

struct Headline {
    /// Its message.
    label: &'static str,
    amount: Cents,
    /// The last part of the path of the tab that has its details.
    tab: &'static str,
}

struct Task<'a> {
    difference: &'a Difference,
    /// What was sold, where it is about a sale.
    sold: Option<String>,
    href: String,
}

/// An obstacle in words.
struct Trouble {
    title: String,
    advice: String,
    since: Option<Timestamp>,
}

#[derive(Template)]
#[template(path = "close/overview.html")]
struct Page<'a> {
    context: &'a RequestContext,
    report: &'a Report,
    home: String,
    headlines: Vec<Headline>,
    step: Step,
    troubles: Vec<Trouble>,
    /// The first few of `left`.
    tasks: Vec<Task<'a>>,
    left: usize,
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    if context.query.given("table").is_some() {
        return tabs::table(context, context.query.parse("table").ok_or(NotFound)?);
    }
    let company = context.company();
    let report = &report_for(context, &[])?;
    let status = &report.status;
    let home = path(company, report.month);
    let has_asked = context.query.given(READING).is_some();
    if has_asked && is_read(status) {
        return Ok(Reply::done(&home, "reconciled"));
    }
    let obstacles = context.read(|db| Obstacle::all(db, company, status))?;
    let left = left_to_do(status);
    let step = next_step(status, &left, has_asked, !obstacles.is_empty());
    let mut tasks = Vec::new();
    for &difference in left.iter().take(MAX_LISTED) {
        let sold = difference.sale_id.map(|sale| context.sold_in(sale)).transpose()?;
        tasks.push(Task { difference, sold, href: fix_url(context, report.month, difference)? });
    }
    let troubles = obstacles.iter().map(|&obstacle| trouble(context, obstacle)).collect::<ActionResult<_>>()?;
    let page = Page { context, report, home, headlines: headlines(report), step, troubles, tasks, left: left.len() };
    let reply = frame::page(context, report.month, &page)?;
    Ok(match step {
        Step::Reading => reply.refreshing(REFRESH_SECONDS),
        Step::Failed if obstacles.iter().all(|it| it.is_retried()) => reply.refreshing(REFRESH_SECONDS_AFTER_FAILURE),
        Step::Wait if context.query.given("done").is_some() && is_issuing(context)? => {
            reply.refreshing(REFRESH_SECONDS)
        }
        _ => reply,
    })
}

fn is_read(status: &MonthStatus) -> bool {
    status.stripe.checked && status.provider.checked
}

fn is_issuing(context: &RequestContext) -> ActionResult<bool> {
    let company = context.company();
    Ok(company.settings.active && context.read(|db| problems::of_company(db, company.id))?.is_empty())
}

/// What needs a person comes first. A side that is not read has a step of its own.
fn left_to_do(status: &MonthStatus) -> Vec<&Difference> {
    let mut left: Vec<_> = status.differences.iter().filter(|it| it.kind != DifferenceKind::NotChecked).collect();
    left.sort_by_key(|difference| difference.is_on_its_way());
    left
}

fn next_step(status: &MonthStatus, left: &[&Difference], has_asked: bool, has_obstacle: bool) -> Step {
    if has_obstacle {
        return if has_asked { Step::Failed } else { Step::Blocked };
    }
    if has_asked {
        return Step::Reading;
    }
    match left.first() {
        Some(first) if !first.is_on_its_way() => Step::Resolve,
        _ if !is_read(status) => Step::Reconcile,
        Some(_) => Step::Wait,
        None if !status.ended => Step::MonthUnderWay,
        None if status.sign_off.is_none() => Step::Sign,
        None => Step::Archive,
    }
}

fn headlines(report: &Report) -> Vec<Headline> {
    let figures = &report.figures;
    let tax = figures.vat_in_portugal();
    vec![
        Headline { label: "close-headline-received", amount: figures.stripe_total, tab: "payments" },
        Headline { label: "close-headline-invoiced", amount: figures.documented_total, tab: "summary" },
        Headline { label: "close-headline-refunded", amount: figures.refunded_total, tab: "payments" },
        Headline { label: "close-headline-credited", amount: figures.refunds_credited_total, tab: "summary" },
        Headline { label: "close-headline-vat", amount: tax, tab: "vat" },
    ]
}

fn trouble(context: &RequestContext, obstacle: Obstacle) -> ActionResult<Trouble> {
    let mut since = None;
    let message = match obstacle {
        Obstacle::Problem(code) => {
            let topic = Topic::Problem(code);
            let rows = context.read(|db| ProblemRow::of(db, context.company().id))?;
            since = rows.iter().find(|row| row.topic == topic).map(|row| row.since);
            topic.message()
        }
        Obstacle::Paused => obstacle_message("paused"),
        Obstacle::NoStripeKey => obstacle_message("no_key"),
        Obstacle::StripeReadFailed => obstacle_message("stripe"),
        Obstacle::ProviderReadFailed => obstacle_message("provider"),
    };
    Ok(Trouble { title: context.t(format!("{message}-title")), advice: context.t(format!("{message}-advice")), since })
}

fn obstacle_message(name: &str) -> String {
    format!("close-obstacle-{name}")
}
