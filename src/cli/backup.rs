//! `backup`, `restore` and `takeover`.

use std::path::PathBuf;

use serde_json::json;

use super::{ACTOR, Context};
use crate::actions::backups::{self, Outcome};
use crate::actions::carry_over::CarriedOver;
use crate::actions::takeover;
use crate::app::ActionResult;
use crate::clock::Clock;
use crate::machine::Machine;

const AWAITS_TAKEOVER: &str = "Another server may be running on this data, so nothing is issued here yet. Once it \
    is off for good, run `faturista takeover`. If you are only trying the backup, do not.";
const EARLIER_SALES: &str =
    "Each sale paid until now takes its document from the provider, or waits in the console's queue to be confirmed.";

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write, which must not exist yet
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// The backup, which is left as it is
    file: PathBuf,
    /// The master key of that time, for a backup from before `key rotate` or `key reset`
    #[arg(long, value_name = "FILE")]
    earlier_key: Option<PathBuf>,
}

impl Backup {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let bytes = backups::back_up(&context.open()?.store, ACTOR, &self.file)?;
        let text = format!(
            "Wrote and verified {} ({bytes} bytes).\nIt does not hold the master key, which restoring it needs.",
            self.file.display()
        );
        context.print(&json!({ "file": self.file, "bytes": bytes }), text)
    }
}

impl Restore {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let restored =
            backups::restore(&context.location(), Clock::system(), ACTOR, &self.file, self.earlier_key.as_deref())?;
        let mut lines = vec![format!("Restored {}.", self.file.display())];
        if let Some(path) = &restored.replaced {
            lines.push(format!("The database that it replaced is kept as {}.", path.display()));
        }
        match &restored.outcome {
            Outcome::CarriedOver(carried) => lines.extend(describe(carried)),
            Outcome::RecordsLost => lines.push(format!("That database could not be read. {EARLIER_SALES}")),
            Outcome::AwaitsTakeover { carried } => {
                lines.extend(carried.iter().flat_map(describe));
                lines.push(AWAITS_TAKEOVER.to_owned());
            }
        }
        lines.push("Start the server: it finds the payments made since the backup.".to_owned());
        let mut value = json!(restored);
        value["file"] = json!(self.file);
        context.print(&value, lines.join("\n"))
    }
}

fn describe(carried: &CarriedOver) -> Vec<String> {
    let mut lines = Vec::new();
    if carried.settled_sales > 0 {
        lines.push(format!(
            "Sales issued, linked, excluded or decided since the backup: {}. Each takes its document from the \
             provider, or waits in the console's queue.",
            carried.settled_sales
        ));
    }
    if !carried.paused.is_empty() {
        lines.push(format!(
            "Paused, because their settings or credentials have changed since the backup: {}. Check those, then \
             resume each.",
            carried.paused.join(", ")
        ));
    }
    if !carried.held.is_empty() {
        let held = carried.held.join(", ");
        lines
            .push(format!("That database did not know what has happened since the backup to: {held}. {EARLIER_SALES}"));
    }
    if !carried.missing.is_empty() {
        lines.push(format!("Added since the backup, and to be set up again: {}.", carried.missing.join(", ")));
    }
    lines
}

pub(super) fn take_over(context: &Context) -> ActionResult<()> {
    let app = context.open()?;
    // The server may not have been started on this machine yet.
    app.store.write(|db| takeover::check_machine(db, &Machine::this()))?;
    let confirmed = takeover::confirm(&app, ACTOR)?;
    let text = if confirmed {
        format!("This server now issues the documents. {EARLIER_SALES}")
    } else {
        "There is nothing to confirm: this server is not waiting for a takeover.".to_owned()
    };
    context.print(&json!({ "confirmed": confirmed }), text)
}
