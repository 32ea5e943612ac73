//! Who changed a part of a company's settings, and from what to what.

use jiff::Timestamp;

use crate::app::{ActionResult, Settings};
use crate::fiscal::Policy;
use crate::store::firm::companies;
use crate::web::console::RequestContext;

const MAX_VERSIONS: usize = 200;

pub struct Change {
    pub at: Timestamp,
    pub actor: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// The latest changes in the lines that `describe` makes of the policy, newest first.
pub fn changes(context: &RequestContext, describe: impl Fn(&Policy) -> Vec<String>) -> ActionResult<Vec<Change>> {
    let versions = context.read(|db| companies::history(db, context.company().id, MAX_VERSIONS as u32 + 1))?;
    let mut readable = Vec::new();
    let mut descriptions = Vec::new();
    for version in versions {
        // What an unreadable version changed shows with the next one.
        let Ok(settings) = Settings::parse(version.settings.clone(), &serde_json::Value::Null) else { continue };
        descriptions.push(describe(&settings.policy));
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
