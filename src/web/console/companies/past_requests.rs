//! Accepting an audit's links and issuing its missing sales, each after a page that shows what will happen.

use askama::Template;

use super::past::{PAGE, list, topic};
use crate::actions::forecast::Forecast;
use crate::actions::history::requests::{self, Choice};
use crate::app::ActionResult;
use crate::fiscal::Cents;
use crate::fiscal::matching::Clue;
use crate::refusal::Refusal;
use crate::store::history::entries::{Entry, EntryRow, Topic};
use crate::web::console::forecasts::{Progress, Sample};
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    vec![Section::Companies.post("/companies/{slug}/history/list", Access::Write, submit).or_show(list)]
}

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
    /// Of the sales to issue.
    forecast: &'a Forecast,
    samples: Vec<Sample<'a>>,
}

fn submit(context: &RequestContext) -> ActionResult<Reply> {
    let (app, company) = (&context.app, context.company());
    let choice = choice(context)?;
    let issues = choice.topic == Topic::Missing;
    if context.is_confirmed() {
        let count = requests::submit(app, context.actor(), company, &choice)?;
        return Ok(Reply::acted_on(count, &context.own(PAGE), if issues { "past_issues" } else { "past_links" }));
    }
    let rows = requests::open(app, company, &choice)?;
    if rows.is_empty() {
        return Ok(Reply::nothing_done(&context.own(PAGE)));
    }
    let to_issue = rows.iter().filter(|_| issues).filter_map(|row| row.entry.sale.as_ref());
    let to_issue: Vec<_> = to_issue.map(|facts| (facts.id.as_str(), facts)).collect();
    let forecast = match context.forecast(&to_issue, |facts| requests::preview(app, company, facts))? {
        Progress::Finished(forecast) => forecast,
        Progress::Unfinished(planned) => return context.planning_page(planned, to_issue.len()),
    };
    let title = context.t(if issues { "preview-title" } else { "past-link-title" });
    let page = Confirmation {
        context,
        title: &title,
        issues,
        count: rows.len(),
        total: rows.iter().map(|row| row.entry.total).sum(),
        warnings: warnings(&rows),
        forecast: &forecast,
        samples: samples(context, &rows, &forecast)?,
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

fn samples<'a>(context: &'a RequestContext, rows: &[EntryRow], forecast: &Forecast) -> ActionResult<Vec<Sample<'a>>> {
    let mut samples = Vec::new();
    for EntryRow { entry, .. } in rows {
        let is_its = |id: &String| entry.sale.as_ref().is_some_and(|facts| facts.id == *id);
        let Some((_, verdict)) = forecast.samples.iter().find(|(id, _)| is_its(id)) else { continue };
        samples.push(context.sample(format!("{} · {}", context.euros(entry.total), context.day(entry.day)), verdict)?);
    }
    Ok(samples)
}
