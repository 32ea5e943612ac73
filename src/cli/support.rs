//! `support-bundle`.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::Context;
use crate::actions::support;
use crate::app::ActionResult;
use crate::store::NewFile;

pub(super) fn run(context: &Context, file: &Path) -> ActionResult<()> {
    let new = NewFile::at(file)?;
    let bundle = support::bundle(context.open())?;
    fs::write(new.path(), format!("{bundle:#}\n"))?;
    new.keep()?;
    let text = format!(
        "Wrote {}. It names your companies and this server's addresses, and holds no secret and no buyer's data.",
        file.display()
    );
    context.print(&json!({ "file": file }), text)
}
