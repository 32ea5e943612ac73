//! The thread that starts due jobs, each on a thread of its own, up to a bound.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle, Scope};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Job, LaneId, jobs, lanes};
use crate::store::{Db, Store};

/// Jobs mostly wait on the network, so this is far above the number of cores.
const MAX_RUNNING_JOBS: usize = 256;
/// How soon another process's changes are noticed.
const POLL: Duration = Duration::from_millis(200);
/// In a flood of deliveries with no room to start them, looking after every commit would only slow the intake.
const IDLE_ROUNDS_BEFORE_REST: u64 = 16;
const REST: Duration = Duration::from_millis(10);
/// Longer than the database's busy timeout.
const STALLED_AFTER: Duration = Duration::from_secs(30);

pub struct Dispatcher {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

/// Tells whether the dispatcher is still making its rounds.
#[derive(Clone)]
pub struct Pulse(Arc<Mutex<Instant>>);

struct Shared {
    store: Store,
    stopping: AtomicBool,
    /// A job may be marked as running that is not: after a start, and after a run that could not be recorded.
    has_orphans: AtomicBool,
    /// By the number of the turn in which each started.
    running: Mutex<HashMap<u64, (i64, LaneId)>>,
    pulse: Pulse,
}

impl Pulse {
    pub fn is_alive(&self) -> bool {
        self.0.lock().elapsed() < STALLED_AFTER
    }
}

impl Dispatcher {
    /// `run` ends each job through `jobs::finish`; one that it fails to end is run again.
    /// `tick` is called a few times a second.
    pub fn start(
        store: Store,
        run: impl Fn(&Job) -> Result<()> + Send + Sync + 'static,
        tick: impl Fn() -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            store,
            stopping: AtomicBool::new(false),
            has_orphans: AtomicBool::new(true),
            running: Mutex::default(),
            pulse: Pulse(Arc::new(Mutex::new(Instant::now()))),
        });
        let own = shared.clone();
        let thread = thread::Builder::new().name("dispatcher".into()).spawn(move || own.dispatch(&run, &tick))?;
        Ok(Self { shared, thread: Some(thread) })
    }

    pub fn pulse(&self) -> Pulse {
        self.shared.pulse.clone()
    }
}

/// Starts no more jobs, and waits for the running ones.
impl Drop for Dispatcher {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::SeqCst);
        self.shared.store.commits().raise();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the dispatcher had stopped by itself");
        }
    }
}

type Run<'a> = &'a (dyn Fn(&Job) -> Result<()> + Sync);

#[derive(Default)]
struct Turns {
    count: u64,
    /// In a row, woken by a commit and starting nothing.
    idle_rounds: u64,
    last_of_lane: HashMap<LaneId, u64>,
}

impl Shared {
    fn dispatch(&self, run: Run, tick: &dyn Fn() -> Result<()>) {
        let mut turns = Turns::default();
        let mut ticked = Instant::now();
        thread::scope(|scope| {
            while !self.stopping.load(Ordering::SeqCst) {
                if ticked.elapsed() >= POLL {
                    ticked = Instant::now();
                    *self.pulse.0.lock() = ticked;
                    tick().unwrap_or_else(|error| tracing::error!(error = format!("{error:#}"), "upkeep failed"));
                }
                match self.round(scope, run, &mut turns) {
                    Ok(wait) => {
                        if turns.idle_rounds > IDLE_ROUNDS_BEFORE_REST {
                            thread::sleep(REST);
                        }
                        let is_woken = self.store.commits().wait(wait);
                        turns.idle_rounds = if is_woken { turns.idle_rounds + 1 } else { 0 };
                    }
                    Err(error) => {
                        tracing::error!(error = format!("{error:#}"), "jobs could not be started");
                        self.has_orphans.store(true, Ordering::SeqCst);
                        thread::sleep(Duration::from_secs(1));
                    }
                }
            }
        });
    }

    /// Starts what can start, and returns how long to wait for more.
    fn round<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        run: Run<'scope>,
        turns: &mut Turns,
    ) -> Result<Duration> {
        if self.has_orphans.swap(false, Ordering::SeqCst) {
            let running: Vec<i64> = self.running.lock().values().map(|(id, _)| *id).collect();
            self.store.write(|db| jobs::release_all_but(db, &running))?;
        }
        let (has_room, wake_at) = self.store.read(|db| Ok((!self.openings(db, turns)?.is_empty(), next_wake(db)?)))?;
        let wait = wake_at.map_or(Ok(POLL), |time| time.duration_since(self.store.clock().now()).try_into());
        let wait = wait.unwrap_or_default().min(POLL);
        if !has_room && !wait.is_zero() {
            return Ok(wait);
        }
        let started: Vec<Job> = self.store.write(|db| {
            jobs::promote(db)?;
            self.openings(db, turns)?.into_iter().filter_map(|lane| jobs::start_next(db, lane).transpose()).collect()
        })?;
        for job in started {
            turns.count += 1;
            turns.idle_rounds = 0;
            let turn = turns.count;
            turns.last_of_lane.insert(job.lane, turn);
            self.running.lock().insert(turn, (job.id, job.lane));
            let spawned =
                thread::Builder::new().name("job".into()).spawn_scoped(scope, move || self.work(run, &job, turn));
            if let Err(error) = spawned {
                self.running.lock().remove(&turn);
                return Err(error.into());
            }
        }
        Ok(wait)
    }

    /// A lane for each job that may start, those served longest ago first.
    fn openings(&self, db: &Db, turns: &Turns) -> Result<Vec<LaneId>> {
        let mut ready = lanes::ready(db)?;
        ready.sort_by_key(|(lane, _)| turns.last_of_lane.get(lane));
        let mut busy = HashMap::<LaneId, usize>::new();
        for (_, lane) in self.running.lock().values() {
            *busy.entry(*lane).or_default() += 1;
        }
        let mut total: usize = busy.values().sum();
        let mut openings = Vec::new();
        for (lane, width) in ready {
            for place in busy.get(&lane).copied().unwrap_or(0)..width {
                // Half of the threads are kept for lanes with nothing running, so that hung ones cannot take them all.
                if total < if place == 0 { MAX_RUNNING_JOBS } else { MAX_RUNNING_JOBS / 2 } {
                    total += 1;
                    openings.push(lane);
                }
            }
        }
        Ok(openings)
    }

    fn work(&self, run: Run, job: &Job, turn: u64) {
        let recorded = match catch_unwind(AssertUnwindSafe(|| run(job))) {
            Ok(result) => result.map_err(|error| format!("{error:#}")),
            Err(_) => Err("panicked".to_owned()),
        };
        if let Err(error) = &recorded {
            tracing::error!(kind = job.kind, subject = job.subject, error, "a job's end could not be recorded");
            // It will run again; this keeps a lasting fault from spinning.
            thread::sleep(POLL);
        }
        self.running.lock().remove(&turn);
        self.has_orphans.fetch_or(recorded.is_err(), Ordering::SeqCst);
        self.store.commits().raise();
    }
}

/// When a waiting job or a held lane next becomes due.
pub fn next_wake(db: &Db) -> Result<Option<Timestamp>> {
    Ok([jobs::earliest_waiting(db)?, lanes::earliest_release(db)?].into_iter().flatten().min())
}

/// Without a dispatcher: makes due again the jobs that were cut off.
pub fn recover(db: &Db) -> Result<()> {
    jobs::release_all_but(db, &[])
}

/// Without a dispatcher: starts the next job of one ready lane, which `choose` picks from their number.
pub fn take_one(db: &Db, choose: impl FnOnce(usize) -> usize) -> Result<Option<Job>> {
    jobs::promote(db)?;
    let ready = lanes::ready(db)?;
    if ready.is_empty() { Ok(None) } else { jobs::start_next(db, ready[choose(ready.len())].0) }
}
