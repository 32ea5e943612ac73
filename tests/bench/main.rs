//! The benchmarks: `cargo bench`, or `cargo bench -- SECTION... --scale 0.1`. They need Linux, for `/proc`.
//!
//! Each section drives the real executable from outside, between simulators that this process serves on loopback.

mod console;
mod dataset;
mod files;
mod firm;
mod flood;
mod history;
mod intake;
mod issuing;
mod loads;
mod matching;
mod memory;
mod pages;
mod process;
mod report;
mod returns;
mod saft;
mod upkeep;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use report::Report;

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    sections: Vec<Section>,

    /// The share of the full sizes and durations to use
    #[arg(long, default_value_t = 1.0, value_parser = share)]
    scale: f64,

    /// The folder of a cgroup in which the memory section is to run the server, such as one with a cap
    #[arg(long)]
    cgroup: Option<PathBuf>,

    /// Passed by `cargo bench`. Without it, as under `cargo test --all-targets`, nothing runs
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Section {
    /// Webhooks stored a second, on an empty database and on the large one with a busy worker
    Intake,
    /// From a webhook to the final document, and the provider calls that it takes
    Latency,
    /// Working off 10,000 payments of 30 companies through slow services
    Backlog,
    /// Start-up, idle memory, and every page, search, API call and `status`, at full size and at a tenth
    Pages,
    /// The month's close and workbook, and the exports
    Files,
    /// The VAT returns of a quarter of 30,000 sales, and the whole firm's download
    Returns,
    /// The matcher on generated years of 100,000 payments, and how right it is
    Matching,
    /// A history audit of 20,000 payments, through the command and the console
    History,
    /// Memory under floods of passwords, unfinished requests, large replies and stalled downloads
    Memory,
    /// Reading a 200 MB SAF-T, against `xmllint`
    Saft,
    /// Upgrading a released database of 1,000,000 sales, its backup, and rotating its key
    Upkeep,
}

#[derive(Clone, Copy)]
pub struct Scale(f64);

impl Scale {
    pub fn of(self, full: usize) -> usize {
        (full as f64 * self.0).ceil() as usize
    }

    pub fn tenth(self) -> Self {
        Self(self.0 / 10.0)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.01..=1.0).contains(share)).ok_or("write a number from 0.01 to 1")
}

fn main() -> Result<()> {
    let Arguments { sections, scale, cgroup, bench } = Arguments::parse();
    if !bench {
        return Ok(());
    }
    let (mut report, scale) = (Report::default(), Scale(scale));
    let sections = if sections.is_empty() { Section::value_variants() } else { &sections };
    let result = sections.iter().try_for_each(|section| {
        let measure = || match section {
            Section::Intake => intake::measure(&mut report, scale),
            Section::Latency => issuing::latency(&mut report, scale),
            Section::Backlog => issuing::backlog(&mut report, scale),
            Section::Pages => pages::measure(&mut report, scale),
            Section::Files => files::measure(&mut report, scale),
            Section::Returns => returns::measure(&mut report, scale),
            Section::Matching => matching::measure(&mut report, scale),
            Section::History => history::measure(&mut report, scale),
            Section::Memory => memory::measure(&mut report, scale, cgroup.as_deref()),
            Section::Upkeep => upkeep::measure(&mut report, scale),
            Section::Saft => saft::measure(&mut report, scale),
        };
        report::timed(measure).map(|(time, ())| eprintln!("{section:?} took {time:.0?}"))
    });
    if cfg!(debug_assertions) || scale.0 < 1.0 {
        println!("The targets are for a release build at full scale, which this run is not.\n");
    }
    print!("{report}");
    result
}
