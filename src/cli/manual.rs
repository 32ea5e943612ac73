//! `manual` and `completions`, both generated from the definition of the command line.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context as _;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::app::ActionResult;

/// A page for the program and one for each command.
pub(super) fn pages(folder: &Path) -> ActionResult<()> {
    let cannot_write = || format!("cannot write in {}", folder.display());
    std::fs::create_dir_all(folder).with_context(cannot_write)?;
    clap_mangen::generate_to(Cli::command(), folder).with_context(cannot_write)?;
    Ok(())
}

pub(super) fn completions(shell: Shell) -> ActionResult<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "faturista", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
