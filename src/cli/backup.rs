//! `backup` and `restore`.

use std::path::PathBuf;

use serde_json::json;

use super::{ACTOR, Context};
use crate::actions::backups;
use crate::app::ActionResult;
use crate::clock::Clock;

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
        let replaced =
            backups::restore(&context.location(), Clock::system(), ACTOR, &self.file, self.earlier_key.as_deref())?;
        let kept =
            replaced.as_ref().map(|path| format!(" The database that it replaced is kept as {}.", path.display()));
        let text = format!(
            "Restored {}.{}\nStart the server: it finds the payments and documents made since, and issues none twice.\n\
             Settings, users and decisions made since the backup have to be made again.",
            self.file.display(),
            kept.unwrap_or_default()
        );
        context.print(&json!({ "file": self.file, "replaced": replaced }), text)
    }
}
