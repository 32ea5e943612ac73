//! The real intake, queue, jobs and adapters under random faults, judged from the providers' side.
//!
//! A seed decides everything, so a failure replays: `SIMULATION_SEEDS=17 cargo test --test it simulation`.
//! `SIMULATION_SEEDS=0..1000` runs many, and `SIMULATION_TRACE=1` prints every step.

mod accountant;
mod audit;
mod intentions;
mod judge;
mod mischief;
mod operator;
mod rules;
mod run;
mod scenes;
mod stage;
mod trade;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::catch_unwind;

use self::run::Run;

const USUAL_SEEDS: Range<u64> = 0..3;

/// How often each thing happened.
type Figures = BTreeMap<String, u64>;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("SIMULATION_SEEDS") else { return USUAL_SEEDS };
    match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    }
}

fn number(text: &str) -> u64 {
    text.trim().parse().expect("SIMULATION_SEEDS is a number, or a range such as 0..100")
}

#[test]
fn promises_2_3_4_5_7_and_8_hold_under_random_faults() {
    let mut sums = Figures::new();
    let mut failed = Vec::new();
    for seed in seeds() {
        println!("seed {seed}");
        // The panic prints its breach, and a long run goes on to find the others.
        let Ok(figures) = catch_unwind(|| Run::play(seed)) else {
            failed.push(seed);
            continue;
        };
        for (name, count) in figures {
            *sums.entry(name).or_default() += count;
        }
    }
    for (name, count) in &sums {
        println!("{count:>10}  {name}");
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(sums["finalisings judged"] > 0, "the judge saw no request to finalise");
    assert!(sums["final invoices"] > 0, "the judge saw nothing");
}

#[test]
fn a_seed_plays_the_same_way_twice() {
    assert_eq!(Run::play(1), Run::play(1));
}
