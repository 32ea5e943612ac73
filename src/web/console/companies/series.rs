//! The provider's series, and the one that the company issues in each year.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;

use super::history::{self, Change};
use super::{at, catalog, releasable, saved};
use crate::actions::series;
use crate::app::ActionResult;
use crate::fiscal::{Catalog, DocumentKind, SeriesChoice};
use crate::refusal::Refusal;
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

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
    v: &'a RequestContext,
    catalog: Result<Arc<Catalog>, String>,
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

fn year_label(v: &RequestContext, year: Option<i16>) -> String {
    year.map_or_else(|| v.t("series-any-year"), |year| year.to_string())
}

fn year_value(year: Option<i16>) -> String {
    year.map_or_else(|| ANY_YEAR.to_owned(), |year| year.to_string())
}

fn show(v: &RequestContext) -> ActionResult<Reply> {
    let policy = v.company().policy();
    let today = v.company().today();
    let catalog = catalog(v);
    let known = catalog.as_deref().ok();
    let lacks = |name: &str, catalog: &Catalog| {
        let kinds = policy.kinds_issued().filter(|&kind| catalog.usable_series(name.trim(), kind).is_none());
        kinds.map(<&str>::from).collect::<Vec<_>>().join(", ")
    };
    let chosen = policy.series.iter().map(|SeriesChoice { name, year }| Chosen {
        year: year_value(*year),
        label: year_label(v, *year),
        name,
        lacks: known.map(|catalog| lacks(name, catalog)),
    });
    let all = known.map_or(&[][..], |catalog| &catalog.series);
    let names: BTreeSet<&str> = all.iter().map(|series| series.name.as_str()).collect();
    let badge = |name: &str, kind| {
        let same = all.iter().filter(|series| series.name == name && series.kind == kind);
        let is_registered = same.map(|series| series.registered).max()?;
        Some(if is_registered { v.badge("good", "yes") } else { v.badge("plain", "no") })
    };
    let usable =
        names.iter().filter(|name| known.is_some_and(|it| it.usable_series(name, policy.document.kind).is_some()));
    let needed = [today.year()].into_iter().chain((today.month() == 12).then_some(today.year() + 1));
    let years = [Some(today.year()), Some(today.year() + 1), Some(today.year() - 1), None];
    let line = |it: &SeriesChoice| format!("{}: {}", year_label(v, it.year), it.name);
    let page = Page {
        v,
        releasable: releasable(v, &catalog)?,
        uncovered: needed.into_iter().find(|&year| policy.series_name(year).is_none()),
        chosen: chosen.collect(),
        listed: names.iter().map(|&name| (name.to_owned(), KINDS.map(|kind| badge(name, kind)))).collect(),
        names: [(String::new(), v.t("choose"))].into_iter().chain(usable.map(|&it| (it.into(), it.into()))).collect(),
        years: years.map(|year| (year_value(year), year_label(v, year))).to_vec(),
        changes: history::changes(v, |policy| policy.series.iter().map(line).collect())?,
        catalog: catalog.clone(),
    };
    v.page(&v.t("tab-series"), &page)
}

fn typed_year(v: &RequestContext) -> Result<Option<i16>, Refusal> {
    match v.form.parse("year").filter(|year| (2000..=2999).contains(year)) {
        None if v.form.text("year") != ANY_YEAR => Err(Refusal::ChoiceMissing.in_field("year")),
        year => Ok(year),
    }
}

fn choose(v: &RequestContext) -> ActionResult<Reply> {
    at("series", series::choose(&v.app, v.actor(), v.company(), typed_year(v)?, v.form.text("series")))?;
    saved(v, "/series")
}

fn remove(v: &RequestContext) -> ActionResult<Reply> {
    series::remove(&v.app, v.actor(), v.company(), typed_year(v)?)?;
    saved(v, "/series")
}
