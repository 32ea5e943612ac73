//! Who changed a part of a company's settings, and from what to what.

use jiff::Timestamp;

use crate::app::{ActionResult, Settings};
use crate::fiscal::Policy;
use crate::store::firm::companies;
use crate::web::console::RequestContext;

const VERSIONS_READ: usize = 200;

pub struct Change {
    pub at: Timestamp,
    pub actor: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// The latest changes in the lines that `describe` makes of the policy, newest first.
pub fn changes(v: &RequestContext, describe: impl Fn(&Policy) -> Vec<String>) -> ActionResult<Vec<Change>> {
    let versions = v.read(|db| companies::history(db, v.company().id, VERSIONS_READ as u32 + 1))?;
    let lines = |version: &companies::SettingsChange| {
        Ok(describe(&Settings::parse(version.settings.clone(), &serde_json::Value::Null)?.policy))
    };
    let mut lines = versions.iter().map(lines).collect::<ActionResult<Vec<_>>>()?;
    lines.push(Vec::new());
    let beyond = |one: &[String], other: &[String]| one.iter().filter(|line| !other.contains(line)).cloned().collect();
    let changes = versions.into_iter().zip(lines.windows(2)).take(VERSIONS_READ).map(|(version, pair)| Change {
        at: version.at,
        actor: version.actor,
        added: beyond(&pair[0], &pair[1]),
        removed: beyond(&pair[1], &pair[0]),
    });
    Ok(changes.filter(|change| !change.added.is_empty() || !change.removed.is_empty()).collect())
}
