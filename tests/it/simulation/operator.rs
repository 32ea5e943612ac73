//! What befalls the server itself: snapshots and rollbacks, backups and restores, and a clock that jumps.

use std::fs;

use faturista::actions::backups::{self, Outcome};
use faturista::actions::takeover;
use faturista::work;
use jiff::SignedDuration;
use tempfile::TempDir;

use super::intentions::Intentions;
use super::run::{FIRMS, Run};
use super::stage::{Process, ROLLBACKS};
use crate::backup::back_up;
use crate::world::{ACTOR, Snapshot, temporary_folder};

const BACKUP: &str = "backup.db";
/// In seconds: far out, a few minutes out, and within what is allowed.
const CLOCK_ERRORS: [i64; 7] = [20 * 86_400, -3 * 86_400, 400 * 86_400, 200, -200, 90, -90];

/// A copy of the data folder and a backup, with what had been decided in each company by then.
pub struct Saved {
    folder: Snapshot,
    backup: TempDir,
    intentions: Vec<Intentions>,
}

impl Run {
    pub(super) fn have_a_bad_day(&mut self) {
        let stage = self.stage.clone();
        let odds = stage.odds();
        if stage.chance((odds.rollback + odds.restore) * 2.0) {
            self.take_snapshot();
        }
        if stage.chance(odds.rollback) {
            self.roll_back();
        }
        if stage.chance(odds.restore) {
            self.restore();
        }
        if stage.chance(odds.clock_jump) {
            self.set_clock(SignedDuration::from_secs(stage.one_of(&CLOCK_ERRORS)));
        } else if self.has_wrong_clock() && stage.chance(0.1) {
            self.set_clock(SignedDuration::ZERO);
        }
    }

    pub(super) fn has_wrong_clock(&self) -> bool {
        !self.world.server_clock.adjustment().is_zero()
    }

    pub(super) fn set_clock(&self, error: SignedDuration) {
        if self.world.server_clock.adjustment() == error {
            return;
        }
        self.stage.note("clock jumps", error);
        self.world.server_clock.set_error(error);
        work::upkeep(&self.world.app).unwrap();
    }

    pub(super) fn take_snapshot(&mut self) {
        self.stage.trace(format_args!("snapshot {}", self.snapshots.len()));
        let intentions = (0..FIRMS).map(|firm| self.stage.truth(firm).intentions.clone()).collect();
        let backup = temporary_folder();
        back_up(&self.world, backup.path(), BACKUP);
        self.snapshots.push(Saved { folder: self.world.snapshot(), backup, intentions });
    }

    /// Any, even one taken before an earlier rollback.
    fn choose_snapshot(&self) -> usize {
        let count = self.snapshots.len();
        if self.stage.chance(0.6) { count - 1 } else { self.stage.below(count) }
    }

    fn roll_back(&mut self) {
        let at = self.choose_snapshot();
        self.stage.note(ROLLBACKS, format_args!("to snapshot {at}"));
        let saved = &self.snapshots[at];
        self.world.roll_back(&saved.folder);
        for (firm, intentions) in saved.intentions.iter().enumerate() {
            self.stage.truth(firm).intentions = intentions.clone();
        }
        *self.stage.process.lock() = Process::of(&self.world.app, self.world.clock.now());
    }

    /// Unlike a rollback, it must not undo what people have decided since.
    fn restore(&mut self) {
        let at = self.choose_snapshot();
        let is_elsewhere = self.stage.chance(0.3);
        self.stage.add(ROLLBACKS, 0);
        self.stage.note(if is_elsewhere { "restores elsewhere" } else { "restores" }, format_args!("of backup {at}"));
        let saved = &self.snapshots[at];
        let clock = self.world.server_clock.clone();
        let restored = self.world.while_stopped(|location| {
            if is_elsewhere {
                fs::remove_file(location.database()).unwrap();
            }
            backups::restore(location, clock, ACTOR, &saved.backup.path().join(BACKUP), None).unwrap()
        });
        if matches!(restored.outcome, Outcome::AwaitsTakeover { .. }) {
            assert!(takeover::confirm(&self.world.app, ACTOR).unwrap());
        }
        for (firm, earlier) in saved.intentions.iter().enumerate() {
            self.stage.truth(firm).intentions.restore(earlier);
        }
        *self.stage.process.lock() = Process::of(&self.world.app, self.world.clock.now());
    }
}
