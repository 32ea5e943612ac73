//! `key`: the master key.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::Subcommand;
use serde_json::json;

use super::{ACTOR, Context, fail};
use crate::actions::keys;
use crate::app::ActionResult;
use crate::clock::Clock;

const MAX_COPY_BYTES: u64 = 1024;
const SAVE_IT: &str = "Save a copy of the new key now: run `faturista key show`, then `faturista key check`.";
const LOST_IN_A_RESET: &str = "every company's credentials, the Connect platform's and the mail server's, people's \
    authenticator codes, notes and corrections, and the lines of issued documents, whose credit notes then have to be \
    made by hand and linked";

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Print the key, to be saved away from this server and from its backups
    Show,
    /// Try your saved copy of the key
    Check {
        /// The copy [default: paste it]
        file: Option<PathBuf>,
    },
    /// Seal everything with a new key. Needs the server stopped
    Rotate,
    /// Go on without a key that is lost for good, keeping every sale and document. Needs the server stopped
    Reset {
        /// Accept losing everything that was sealed
        #[arg(long)]
        yes: bool,
    },
}

impl KeyCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let location = context.location();
        let clock = Clock::system();
        match self {
            Self::Show => {
                let key = keys::show(&context.open()?.store, ACTOR)?;
                context.print(&json!({ "key": key }), &key)
            }
            Self::Check { file } => {
                let app = context.open()?;
                keys::check_copy(&app.store, ACTOR, &read_copy(file.as_deref(), &location.key_file)?)?;
                context.done("That copy opens the database. Keep it away from this server and from its backups.")
            }
            Self::Rotate => {
                let retired = keys::rotate(&location, &clock, ACTOR)?;
                let old = retired.as_deref().unwrap_or(Path::new("your saved copy")).display();
                let text = format!(
                    "Everything is sealed with the new key in {}.\n{SAVE_IT}\n\
                     Earlier backups still open with the old key, and only with it: `restore --earlier-key {old}`.\n\
                     If the old key leaked, delete those backups and replace every company's credentials.",
                    location.key_file.display()
                );
                context.print(&json!({ "key_file": location.key_file, "earlier_key": retired }), text)
            }
            Self::Reset { yes: false } => fail(format!(
                "a reset loses {LOST_IN_A_RESET}. If no copy of the key is left anywhere, repeat it with --yes"
            )),
            Self::Reset { yes: true } => {
                let backup = keys::reset(&location, &clock, ACTOR)?;
                let text = format!(
                    "There is a new key in {}, and every sale and document is kept.\n{SAVE_IT}\n\
                     Every company is inactive until its credentials are entered again. Lost: {LOST_IN_A_RESET}.\n\
                     Should the old key turn up, {} is the database as it was.",
                    location.key_file.display(),
                    backup.display()
                );
                context.print(&json!({ "key_file": location.key_file, "backup": backup }), text)
            }
        }
    }
}

fn read_copy(file: Option<&Path>, original: &Path) -> ActionResult<Vec<u8>> {
    let source: Box<dyn Read> = match file.filter(|file| *file != "-") {
        Some(file) if file.canonicalize().is_ok_and(|file| Some(file) == original.canonicalize().ok()) => {
            return fail(format!("{} is the key itself, not a copy that is kept somewhere else", file.display()));
        }
        Some(file) => Box::new(File::open(file).with_context(|| format!("cannot read {}", file.display()))?),
        None if io::stdin().is_terminal() => {
            eprint!("Paste your saved copy of the key: ");
            return Ok(io::stdin().lines().next().transpose()?.unwrap_or_default().into_bytes());
        }
        None => Box::new(io::stdin()),
    };
    let mut copy = Vec::new();
    source.take(MAX_COPY_BYTES).read_to_end(&mut copy).context("cannot read the copy")?;
    Ok(copy)
}
