//! Group commit. Writers take turns at the one connection, each inside a savepoint of a shared transaction;
//! whoever finds nobody waiting commits for all. There is no timer, and nobody returns before the sync.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::{Condvar, Mutex};
use rusqlite::{Connection, ErrorCode};

/// Bounds how long the first of a group waits for the others.
const MAX_GROUP_SIZE: usize = 64;

type Outcome = Arc<OnceLock<Result<(), String>>>;

pub struct Writer {
    waiting: AtomicUsize,
    turn: Mutex<Turn>,
    /// A write has failed for a fault of the disk.
    has_failed: AtomicBool,
    pub commits: Signal,
}

struct Turn {
    connection: Connection,
    /// Of the open transaction.
    members: usize,
    outcome: Outcome,
    #[cfg(feature = "test-support")]
    failing: bool,
}

impl Writer {
    pub fn new(connection: Connection) -> Self {
        let turn = Turn {
            connection,
            members: 0,
            outcome: Outcome::default(),
            #[cfg(feature = "test-support")]
            failing: false,
        };
        Self {
            waiting: AtomicUsize::new(0),
            turn: Mutex::new(turn),
            has_failed: AtomicBool::new(false),
            commits: Signal::default(),
        }
    }

    pub fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.waiting.fetch_add(1, Ordering::SeqCst);
        let mut turn = self.turn.lock();
        self.waiting.fetch_sub(1, Ordering::SeqCst);

        let is_first = turn.members == 0;
        let result = catch_unwind(AssertUnwindSafe(|| turn.apply(is_first, change)));
        turn.members += 1;
        let mut is_consistent = matches!(result, Ok(Ok(_)));
        if !is_consistent {
            is_consistent = turn.undo(is_first).is_ok();
        }
        // After some errors, a full disk among them, SQLite drops the whole transaction by itself.
        let intact = is_consistent && !turn.connection.is_autocommit();
        let outcome = turn.outcome.clone();
        if !intact || turn.members >= MAX_GROUP_SIZE || self.waiting.load(Ordering::SeqCst) == 0 {
            turn.end(intact);
            self.commits.raise();
        }
        drop(turn);

        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        if result.as_ref().is_err_and(is_fault_of_the_disk) {
            self.has_failed.store(true, Ordering::SeqCst);
        }
        let value = result?;
        if let Err(error) = outcome.wait() {
            self.has_failed.store(true, Ordering::SeqCst);
            bail!("the database could not commit: {error}");
        }
        Ok(value)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::SeqCst)
    }

    pub fn forget_failure(&self) {
        self.has_failed.store(false, Ordering::SeqCst);
    }

    #[cfg(feature = "test-support")]
    pub fn fail_commits(&self, failing: bool) {
        self.turn.lock().failing = failing;
    }
}

fn is_fault_of_the_disk(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::ReadOnly))
}

impl Turn {
    fn run(&self, sql: &str) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute([])?;
        Ok(())
    }

    /// The first member of a group opens the transaction, and each later one a savepoint in it.
    fn apply<T>(&self, is_first: bool, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if is_first {
            self.run("BEGIN IMMEDIATE")?;
            return change(&self.connection);
        }
        self.run("SAVEPOINT member")?;
        let value = change(&self.connection)?;
        self.run("RELEASE member")?;
        Ok(value)
    }

    fn undo(&self, is_first: bool) -> rusqlite::Result<()> {
        let sql = if is_first { "ROLLBACK" } else { "ROLLBACK TO member; RELEASE member" };
        self.connection.execute_batch(sql)
    }

    fn commit(&self, intact: bool) -> Result<()> {
        #[cfg(feature = "test-support")]
        if self.failing {
            bail!("a test made the commit fail");
        }
        if !intact {
            bail!("the transaction was rolled back");
        }
        self.run("COMMIT")
    }

    fn end(&mut self, intact: bool) {
        let committed = self.commit(intact).map_err(|error| error.to_string());
        if !self.connection.is_autocommit()
            && let Err(error) = self.run("ROLLBACK")
        {
            tracing::error!(%error, "a failed transaction could not be rolled back");
        }
        self.members = 0;
        std::mem::take(&mut self.outcome).get_or_init(|| committed);
    }
}

/// Wakes one waiting thread. Raised while nobody waits, it ends the next wait at once.
#[derive(Default)]
pub struct Signal {
    raised: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    pub fn raise(&self) {
        *self.raised.lock() = true;
        self.changed.notify_one();
    }

    /// Whether it was raised.
    pub fn wait(&self, at_most: Duration) -> bool {
        let mut raised = self.raised.lock();
        self.changed.wait_while_for(&mut raised, |raised| !*raised, at_most);
        std::mem::take(&mut raised)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_that_fails_or_panics_takes_nothing_of_the_others_with_it() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE numbers (n INTEGER)").unwrap();
        let writer = Writer::new(connection);
        let insert = |n: i64| {
            writer.write(|connection| {
                connection.execute("INSERT INTO numbers VALUES (?1)", [n])?;
                std::thread::yield_now();
                assert!(n % 100 != 1, "a deliberate panic");
                if n % 2 == 1 { bail!("odd") } else { Ok(()) }
            })
        };
        std::thread::scope(|scope| {
            for thread in 0..8 {
                scope.spawn(move || {
                    for n in thread * 50..(thread + 1) * 50 {
                        assert_eq!(matches!(catch_unwind(AssertUnwindSafe(|| insert(n))), Ok(Ok(()))), n % 2 == 0);
                    }
                });
            }
        });
        let value = |sql| writer.write(|connection| super::super::row::value::<i64>(connection, sql, [])).unwrap();
        assert_eq!(value("SELECT count(*) FROM numbers"), Some(200));
        assert_eq!(value("SELECT sum(n % 2) FROM numbers"), Some(0));
    }
}
