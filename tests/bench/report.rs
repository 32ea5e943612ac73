//! Timing, percentiles, and the Markdown tables that a run prints.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::process::Server;

const MAX_MEGABYTES: f64 = 55.0;
const MEMORY_TARGET: &str = "Under 55 MB";

#[derive(Default)]
pub struct Report {
    rows: Vec<String>,
    /// Further tables, printed after the first.
    pub details: Vec<String>,
}

impl Report {
    pub fn target(&mut self, what: &str, measured: String, target: &str, is_met: bool) {
        self.add(format!("| {what} | {measured} | {target} | {} |", if is_met { "met" } else { "**missed**" }));
    }

    pub fn peak_memory(&mut self, what: &str, megabytes: f64) {
        self.target(what, format!("{megabytes:.1} MB"), MEMORY_TARGET, megabytes < MAX_MEGABYTES);
    }

    /// Its resident size counts the pages of files that it has mapped, chiefly the executable's.
    pub fn server_memory(&mut self, what: &str, server: &Server) -> Result<()> {
        let peak = server.peak_memory()?;
        let mapped = server.memory()? - server.anonymous_memory()?;
        let measured = format!("{peak:.1} MB, of which {mapped:.1} MB are mapped files");
        self.target(what, measured, MEMORY_TARGET, peak < MAX_MEGABYTES);
        Ok(())
    }

    /// A figure that has no target of its own.
    pub fn figure(&mut self, what: &str, measured: String) {
        self.add(format!("| {what} | {measured} | | |"));
    }

    fn add(&mut self, row: String) {
        eprintln!("{row}");
        self.rows.push(row);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "| What | Measured | Target | |\n|---|---|---|---|\n{}", self.rows.join("\n"))?;
        self.details.iter().try_for_each(|table| writeln!(formatter, "\n{table}"))
    }
}

pub fn timed<T>(action: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    action().map(|value| (started.elapsed(), value))
}

#[derive(Default)]
pub struct Times(pub Vec<Duration>);

impl Times {
    pub fn of<T>(runs: usize, mut action: impl FnMut() -> Result<T>) -> Result<Self> {
        (0..runs).map(|_| Ok(timed(&mut action)?.0)).collect::<Result<_>>().map(Self)
    }

    /// In milliseconds, by nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1].as_secs_f64() * 1000.0
    }
}
