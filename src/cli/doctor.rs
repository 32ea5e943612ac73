//! `doctor`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::Context;
use super::output::table;
use crate::actions::doctor;

pub(super) fn run(context: &Context) -> Result<()> {
    let checks = doctor::examine(context.open());
    let failed = checks.iter().filter(|check| !check.ok).count();
    let rows = checks
        .iter()
        .map(|check| [check.name.clone(), if check.ok { "ok" } else { "FAILED" }.to_owned(), check.detail.clone()]);
    context.print(&json!({ "ok": failed == 0, "checks": checks }), table(["CHECK", "RESULT", "DETAIL"], rows))?;
    ensure!(failed == 0, "{failed} of {} checks failed", checks.len());
    Ok(())
}
