//! Who changed a part of a company's settings, and from what to what.

use askama::Template;
use jiff::Timestamp;

use super::described::Describer;
use super::products::Sold;
use crate::app::{ActionResult, Settings};
use crate::store::firm::companies;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const MAX_VERSIONS: usize = 200;
const MAX_LINES_SAID: usize = 12;

pub fn routes() -> Vec<Route> {
    vec![Section::Companies.get("/companies/{slug}/changes", Access::Read, show)]
}

pub struct Change {
    pub at: Timestamp,
    pub actor: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Template)]
#[template(path = "companies/changes.html")]
struct Page<'a> {
    context: &'a RequestContext,
    changes: Vec<Change>,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    context.page(&context.t("tab-changes"), &Page { context, changes: of_every_setting(context)? })
}

fn of_every_setting(context: &RequestContext) -> ActionResult<Vec<Change>> {
    let catalog = context.catalog();
    let describer = Describer { context, sold: &Sold::default(), catalog: catalog.as_deref() };
    changes(context, |settings| describer.settings(settings))
}

/// Each setting that has changed since then, before and after.
pub fn say_changes_since(context: &RequestContext, time: Timestamp) -> ActionResult<Vec<String>> {
    let mut lines = Vec::new();
    for change in of_every_setting(context)?.iter().take_while(|change| change.at >= time) {
        lines.extend(change.removed.iter().map(|line| context.t1("changes-before", "setting", line)));
        lines.extend(change.added.iter().map(|line| context.t1("changes-after", "setting", line)));
    }
    lines.truncate(MAX_LINES_SAID);
    Ok(lines)
}

/// The latest changes in the lines that `describe` makes of the settings, newest first.
pub fn changes(context: &RequestContext, describe: impl Fn(&Settings) -> Vec<String>) -> ActionResult<Vec<Change>> {
    let versions = context.read(|db| companies::history(db, context.company().id, MAX_VERSIONS as u32 + 1))?;
    let mut readable = Vec::new();
    let mut descriptions = Vec::new();
    for version in versions {
        // What an unreadable version changed shows with the next one.
        let Ok(settings) = Settings::parse(version.settings.clone(), &serde_json::Value::Null) else { continue };
        descriptions.push(describe(&settings));
        readable.push(version);
    }
    // The first version is compared with nothing.
    descriptions.push(Vec::new());

    let mut changes = Vec::new();
    for (index, version) in readable.into_iter().enumerate().take(MAX_VERSIONS) {
        let after = &descriptions[index];
        let before = &descriptions[index + 1];
        let added = difference(after, before);
        let removed = difference(before, after);
        if !added.is_empty() || !removed.is_empty() {
            changes.push(Change { at: version.at, actor: version.actor, added, removed });
        }
    }
    Ok(changes)
}

fn difference(lines: &[String], others: &[String]) -> Vec<String> {
    lines.iter().filter(|line| !others.contains(line)).cloned().collect()
}
