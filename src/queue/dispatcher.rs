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
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// In a flood of deliveries with no room to start them, looking after every commit would only slow the intake.
const MAX_IDLE_ROUNDS: u64 = 16;
const IDLE_PAUSE: Duration = Duration::from_millis(10);
/// Longer than the database's busy timeout.
const MAX_ROUND_DURATION: Duration = Duration::from_secs(30);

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
    /// By the number of each run.
    running: Mutex<HashMap<u64, RunningJob>>,
    pulse: Pulse,
}

struct RunningJob {
    id: i64,
    lane: LaneId,
}

impl Pulse {
    pub fn is_alive(&self) -> bool {
        self.0.lock().elapsed() < MAX_ROUND_DURATION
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
        let Some(thread) = self.thread.take() else { return };
        if thread.join().is_err() {
            tracing::error!("the dispatcher had stopped by itself");
        }
    }
}

type Run<'a> = &'a (dyn Fn(&Job) -> Result<()> + Sync);

/// What the dispatcher remembers from round to round.
#[derive(Default)]
struct History {
    runs_started: u64,
    /// The rounds in a row that a commit woke and that started nothing.
    idle_rounds: u64,
    /// The number of each lane's latest run.
    last_run: HashMap<LaneId, u64>,
}

impl Shared {
    fn dispatch(&self, run: Run, tick: &dyn Fn() -> Result<()>) {
        let mut history = History::default();
        let mut ticked = Instant::now();
        thread::scope(|scope| {
            while !self.stopping.load(Ordering::SeqCst) {
                if ticked.elapsed() >= POLL_INTERVAL {
                    ticked = Instant::now();
                    *self.pulse.0.lock() = ticked;
                    if let Err(error) = tick() {
                        tracing::error!(error = format!("{error:#}"), "upkeep failed");
                    }
                }
                match self.round(scope, run, &mut history) {
                    Ok(wait) => {
                        if history.idle_rounds > MAX_IDLE_ROUNDS {
                            thread::sleep(IDLE_PAUSE);
                        }
                        let is_woken = self.store.commits().wait(wait);
                        history.idle_rounds = if is_woken { history.idle_rounds + 1 } else { 0 };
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
        history: &mut History,
    ) -> Result<Duration> {
        if self.has_orphans.swap(false, Ordering::SeqCst) {
            let running: Vec<i64> = self.running.lock().values().map(|job| job.id).collect();
            self.store.write(|db| jobs::release_all_but(db, &running))?;
        }
        let (has_room, wake_at) = self.store.read(|db| {
            let has_room = !self.free_slots(db, history)?.is_empty();
            Ok((has_room, next_wake(db)?))
        })?;
        let wait = self.time_until(wake_at);
        if !has_room && !wait.is_zero() {
            return Ok(wait);
        }
        let started: Vec<Job> = self.store.write(|db| {
            jobs::end_waits(db)?;
            let mut started = Vec::new();
            for lane in self.free_slots(db, history)? {
                started.extend(jobs::start_next(db, lane)?);
            }
            Ok(started)
        })?;
        for job in started {
            history.runs_started += 1;
            history.idle_rounds = 0;
            let number = history.runs_started;
            history.last_run.insert(job.lane, number);
            self.running.lock().insert(number, RunningJob { id: job.id, lane: job.lane });
            let spawned =
                thread::Builder::new().name("job".into()).spawn_scoped(scope, move || self.work(run, &job, number));
            if let Err(error) = spawned {
                self.running.lock().remove(&number);
                return Err(error.into());
            }
        }
        Ok(wait)
    }

    /// Zero for a time that has passed, and never longer than the poll interval.
    fn time_until(&self, time: Option<Timestamp>) -> Duration {
        let Some(time) = time else { return POLL_INTERVAL };
        let wait = Duration::try_from(time.duration_since(self.store.clock().now())).unwrap_or(Duration::ZERO);
        wait.min(POLL_INTERVAL)
    }

    /// A lane for each job that may start, those served longest ago first.
    fn free_slots(&self, db: &Db, history: &History) -> Result<Vec<LaneId>> {
        let mut ready = lanes::ready(db)?;
        ready.sort_by_key(|lane| history.last_run.get(&lane.id));
        let mut busy = HashMap::<LaneId, usize>::new();
        for job in self.running.lock().values() {
            *busy.entry(job.lane).or_default() += 1;
        }
        let mut total: usize = busy.values().sum();
        let mut slots = Vec::new();
        for lane in ready {
            let already_running = busy.get(&lane.id).copied().unwrap_or(0);
            for slot in already_running..lane.width {
                // Half of the threads are kept for lanes with nothing running, so that hung ones cannot take them all.
                let limit = if slot == 0 { MAX_RUNNING_JOBS } else { MAX_RUNNING_JOBS / 2 };
                if total < limit {
                    total += 1;
                    slots.push(lane.id);
                }
            }
        }
        Ok(slots)
    }

    fn work(&self, run: Run, job: &Job, number: u64) {
        let recorded = match catch_unwind(AssertUnwindSafe(|| run(job))) {
            Ok(result) => result.map_err(|error| format!("{error:#}")),
            Err(_) => Err("panicked".to_owned()),
        };
        if let Err(error) = &recorded {
            tracing::error!(kind = job.kind, subject = job.subject, error, "a job's end could not be recorded");
            // It will run again; this keeps a lasting fault from spinning.
            thread::sleep(POLL_INTERVAL);
        }
        self.running.lock().remove(&number);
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
    jobs::end_waits(db)?;
    let ready = lanes::ready(db)?;
    if ready.is_empty() {
        return Ok(None);
    }
    let lane = &ready[choose(ready.len())];
    jobs::start_next(db, lane.id)
}
