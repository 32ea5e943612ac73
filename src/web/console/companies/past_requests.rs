//! Accepting an audit's links and issuing its missing sales, each after a page that shows what will happen.

use askama::Template;

use super::past::{PAGE, topic};
use crate::actions::history::requests::{self, Choice};
use crate::app::ActionResult;
use crate::fiscal::matching::Clue;
use crate::fiscal::{Cents, Party, Plan, Verdict};
use crate::refusal::Refusal;
use crate::store::history::entries::{Entry, EntryRow, Topic};
use crate::web::console::{Reply, RequestContext};

/// Each costs several reads of Stripe.
const MAX_SAMPLES: usize = 6;

#[derive(Template)]
#[template(path = "history/confirm.html")]
struct Confirmation<'a> {
    context: &'a RequestContext,
    title: &'a str,
    issues: bool,
    count: usize,
    total: Cents,
    /// Each is a message that takes `$count`, with that count.
    warnings: Vec<(&'static str, usize)>,
    samples: Vec<Sample>,
}

struct Sample {
    entry: Entry,
    document: Option<(Box<Plan>, Box<Party>)>,
    reasons: Vec<String>,
}

pub(super) fn submit(context: &RequestContext) -> ActionResult<Reply> {
    let (app, company) = (&context.app, context.company());
    let choice = choice(context)?;
    let issues = choice.topic == Topic::Missing;
    if context.form.given("confirmed").is_some() {
        let count = requests::submit(app, context.actor(), company, &choice)?;
        return Ok(Reply::acted_on(count, &context.own(PAGE), if issues { "past_issues" } else { "past_links" }));
    }
    let rows = requests::open(app, company, &choice)?;
    if rows.is_empty() {
        return Ok(Reply::nothing_done(&context.own(PAGE)));
    }
    let sampled = rows.iter().take(if issues { MAX_SAMPLES } else { 0 });
    let title = context.t(if issues { "preview-title" } else { "past-link-title" });
    let page = Confirmation {
        context,
        title: &title,
        issues,
        count: rows.len(),
        total: rows.iter().map(|row| row.entry.total).sum(),
        warnings: warnings(&rows),
        samples: sampled.filter_map(|row| sample(context, &row.entry).transpose()).collect::<ActionResult<_>>()?,
    };
    context.page(&title, &page)
}

fn choice(context: &RequestContext) -> ActionResult<Choice> {
    let ticked: Vec<i64> = context.form.all("item").iter().filter_map(|id| id.parse().ok()).collect();
    let is_whole_list = context.form.text("do") == "whole";
    if ticked.is_empty() && !is_whole_list {
        return Err(Refusal::NothingTicked.into());
    }
    let audit = context.form.parse("audit").ok_or(Refusal::ChangedMeanwhile)?;
    Ok(Choice { audit, topic: topic(context)?, entries: (!is_whole_list).then_some(ticked) })
}

fn warnings(rows: &[EntryRow]) -> Vec<(&'static str, usize)> {
    let count = |holds: &dyn Fn(&Entry) -> bool| rows.iter().filter(|row| holds(&row.entry)).count();
    let has_refunds = |entry: &Entry| entry.sale.as_ref().is_some_and(|sale| !sale.refunds.is_empty());
    let mut warnings = vec![
        ("past-warn-probable", count(&|entry| entry.topic == Topic::Probable)),
        (
            "past-warn-differs",
            count(&|entry| entry.why.iter().any(|why| matches!(why, Clue::OtherTotal | Clue::OtherVat))),
        ),
        ("past-warn-contested", count(&|entry| entry.why.contains(&Clue::Contested))),
        ("past-warn-refunded", count(&|entry| entry.topic == Topic::Missing && has_refunds(entry))),
        ("past-warn-uncredited", count(&|entry| entry.uncredited.is_positive())),
    ];
    warnings.retain(|(_, count)| *count > 0);
    warnings
}

fn sample(context: &RequestContext, entry: &Entry) -> ActionResult<Option<Sample>> {
    let Some(facts) = &entry.sale else { return Ok(None) };
    let mut sample = Sample { entry: entry.clone(), document: None, reasons: Vec::new() };
    match requests::preview(&context.app, context.company(), facts)? {
        Verdict::Issue(plan, party) => sample.document = Some((plan, party)),
        Verdict::Review(reasons) => sample.reasons.extend(reasons.iter().map(|reason| reason.say(context.language))),
        Verdict::Skip(reason) => sample.reasons.push(reason.say(context.language)),
    }
    Ok(Some(sample))
}
