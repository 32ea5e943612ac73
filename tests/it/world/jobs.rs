//! Running the product's jobs, one at a time.

use std::time::Duration;

use faturista::{queue, work};
use jiff::Timestamp;

use super::{MAX_RUNS_IN_AN_INSTANT, SETTLE_HORIZON, World};

impl World {
    /// Runs one due job, if there is any. An error means that its end could not be recorded.
    pub fn step(&self) -> anyhow::Result<bool> {
        let job = self.app.store.write(|db| {
            // The server's own thread does this too, but by the real clock.
            while work::intake::file_arrivals(db, 100)? {}
            queue::take_one(db, |_| 0)
        })?;
        job.map_or(Ok(false), |job| work::run(&self.app, &job).map(|()| true))
    }

    /// Runs what is due, with the clock standing still.
    pub fn run_due(&self) {
        work::upkeep(&self.app).unwrap();
        let ends = (0..MAX_RUNS_IN_AN_INSTANT).any(|_| !self.step().unwrap());
        assert!(ends, "a job keeps running without waiting");
    }

    /// Runs whatever falls due in the next twenty minutes, and leaves the clock at the last of it.
    pub fn settle(&self) {
        self.run_until(self.clock.now() + SETTLE_HORIZON);
    }

    /// Lets exactly this much time pass, running each job when it falls due.
    pub fn run_for(&self, time: Duration) {
        let end = self.clock.now() + time;
        self.run_until(end);
        self.clock.advance_to(end);
    }

    /// When a job next falls due, by the true time.
    pub fn next_wake(&self) -> Option<Timestamp> {
        Some(self.read(queue::next_wake)? - self.server_clock.adjustment())
    }

    fn run_until(&self, end: Timestamp) {
        self.run_due();
        while let Some(wake) = self.next_wake().filter(|wake| *wake <= end) {
            self.clock.advance_to(wake);
            self.run_due();
        }
    }
}
