//! `doctor`.

use serde_json::json;

use super::output::table;
use super::{Context, fail};
use crate::actions::doctor;
use crate::app::ActionResult;

pub(super) fn run(context: &Context) -> ActionResult<()> {
    let checks = doctor::examine(context.open());
    let failed = checks.iter().filter(|check| !check.ok).count();
    let rows = checks
        .iter()
        .map(|check| [check.name.clone(), if check.ok { "ok" } else { "FAILED" }.to_owned(), check.detail.clone()]);
    context.print(&json!({ "ok": failed == 0, "checks": checks }), table(["CHECK", "RESULT", "DETAIL"], rows))?;
    if failed > 0 {
        return fail(format!("{failed} of {} checks failed", checks.len()));
    }
    Ok(())
}
