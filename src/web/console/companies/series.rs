//! The provider's series, and the one that the company issues in each year.

use std::collections::BTreeSet;

use askama::Template;

use super::described::{describe_series, year_label};
use super::history::{self, Change};
use super::lists::Lists;
use super::{catalog, in_field, releasable, saved};
use crate::actions::series;
use crate::app::{ActionResult, Company};
use crate::fiscal::{Catalog, DocumentKind, SeriesChoice, is_series_name};
use crate::refusal::Refusal;
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section, question};

const KINDS: [DocumentKind; 4] = [DocumentKind::FT, DocumentKind::FR, DocumentKind::RC, DocumentKind::NC];
const ANY_YEAR: &str = "any";

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/series", Access::Read, show),
        section.post("/companies/{slug}/series", Access::Write, choose).or_show(show),
        section.post("/companies/{slug}/series/remove", Access::Write, remove).or_show(show),
    ]
}

struct Chosen<'a> {
    /// As the forms send it.
    year: String,
    label: String,
    name: &'a str,
    /// The document types that the company needs and the series cannot issue. Unknown without the provider.
    lacks: Option<String>,
}

#[derive(Template)]
#[template(path = "companies/series.html")]
struct Page<'a> {
    context: &'a RequestContext,
    catalog: Lists,
    releasable: usize,
    /// A year that needs a series and has none.
    uncovered: Option<i16>,
    chosen: Vec<Chosen<'a>>,
    /// Each of the provider's, with a badge for each of `KINDS` that it has.
    listed: Vec<(String, [Option<Badge>; 4])>,
    names: Vec<(String, String)>,
    years: Vec<(String, String)>,
    changes: Vec<Change>,
}

fn year_value(year: Option<i16>) -> String {
    year.map_or_else(|| ANY_YEAR.to_owned(), |year| year.to_string())
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let policy = context.company().policy();
    let today = context.company().today();
    let catalog = catalog(context);
    let known = catalog.as_deref().ok();
    let lacks = |name: &str, catalog: &Catalog| {
        let kinds = policy.kinds_issued().filter(|&kind| catalog.usable_series(name.trim(), kind).is_none());
        kinds.map(<&str>::from).collect::<Vec<_>>().join(", ")
    };
    let chosen = policy.series.iter().map(|SeriesChoice { name, year }| Chosen {
        year: year_value(*year),
        label: year_label(context, *year),
        name,
        lacks: known.map(|catalog| lacks(name, catalog)),
    });
    let all = known.map_or(&[][..], |catalog| &catalog.series);
    let names: BTreeSet<&str> = all.iter().map(|series| series.name.as_str()).collect();
    let badge = |name: &str, kind| {
        let same = all.iter().filter(|series| series.name == name && series.kind == kind);
        let is_registered = same.map(|series| series.registered).max()?;
        Some(if is_registered { context.badge("good", "yes") } else { context.badge("plain", "no") })
    };
    let usable = names
        .iter()
        .filter(|name| is_series_name(name))
        .filter(|name| known.is_some_and(|catalog| catalog.usable_series(name, policy.document.kind).is_some()));
    let mut needed = vec![today.year()];
    needed.extend(series::open_day_of_last_year(context.company()).map(|day| day.year()));
    if today.month() == 12 {
        needed.push(today.year() + 1);
    }
    let years = [Some(today.year()), Some(today.year() + 1), Some(today.year() - 1), None];
    let page = Page {
        context,
        releasable: releasable(context, &catalog)?,
        uncovered: needed.into_iter().find(|&year| policy.series_name(year).is_none()),
        chosen: chosen.collect(),
        listed: names.iter().map(|&name| (name.to_owned(), KINDS.map(|kind| badge(name, kind)))).collect(),
        names: [(String::new(), context.t("choose"))]
            .into_iter()
            .chain(usable.map(|&name| (name.into(), name.into())))
            .collect(),
        years: [(String::new(), context.t("choose"))]
            .into_iter()
            .chain(years.map(|year| (year_value(year), year_label(context, year))))
            .collect(),
        changes: history::changes(context, |settings| {
            settings.policy.series.iter().map(|choice| describe_series(context, choice)).collect()
        })?,
        catalog: catalog.clone(),
    };
    context.page(&context.t("tab-series"), &page)
}

fn typed_year(context: &RequestContext) -> Result<Option<i16>, Refusal> {
    if context.form.text("year") == ANY_YEAR {
        return Ok(None);
    }
    match context.form.parse("year") {
        Some(year @ 2000..=2999) => Ok(Some(year)),
        _ => Err(Refusal::ChoiceMissing.in_field("year")),
    }
}

/// The 2028 in `WEB2028`.
fn year_in(name: &str) -> Option<i16> {
    let numbers = name.split(|letter: char| !letter.is_ascii_digit());
    numbers.filter_map(|digits| digits.parse().ok()).find(|year| (2000..2100).contains(year))
}

/// The series that documents would stop going into: the year's own, or the one that serves the year under way.
fn replaced(company: &Company, year: Option<i16>) -> Option<&str> {
    let policy = company.policy();
    let this_year = company.today().year();
    if year == Some(this_year) {
        return policy.series_name(this_year);
    }
    policy.series.iter().find(|series| series.year == year).map(|series| series.name.trim())
}

fn warnings(context: &RequestContext, year: Option<i16>, name: &str) -> Vec<String> {
    let chosen = format!("{}: {name}", year_label(context, year));
    let mut warnings = Vec::new();
    if let Some(named) = year_in(name)
        && year != Some(named)
    {
        warnings.push(context.t2("series-named-for", "name", name, "year", named));
    }
    if let Some(earlier) = replaced(context.company(), year)
        && !earlier.eq_ignore_ascii_case(name)
    {
        warnings.push(context.t1("series-replaces", "name", earlier));
    }
    if !warnings.is_empty() {
        warnings.insert(0, context.t1("series-you-chose", "choice", chosen));
    }
    warnings
}

fn choose(context: &RequestContext) -> ActionResult<Reply> {
    let year = typed_year(context)?;
    let name = in_field("series", series::find(&context.app, context.company(), context.form.text("series")))?;
    if let Some(question) = question::ask_first(context, warnings(context, year, &name))? {
        return Ok(question);
    }
    in_field("series", series::choose(&context.app, context.actor(), context.company(), year, &name))?;
    saved(context, "/series")
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    series::remove(&context.app, context.actor(), context.company(), typed_year(context)?)?;
    saved(context, "/series")
}
