//! Says that a long step is still going: at the terminal or in the log, and to systemd.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// A step that ends sooner is never mentioned.
const FIRST_REPORT_AFTER: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_secs(5);
/// How much longer systemd waits for the service to start, from each report.
const EXTRA_TIME: Duration = Duration::from_secs(90);

/// Once the service is ready, asking for more time would only put off systemd's watchdog.
static IS_READY: AtomicBool = AtomicBool::new(false);

/// Tells systemd that the service has started.
pub fn ready() -> std::io::Result<()> {
    IS_READY.store(true, Ordering::Relaxed);
    sd_notify::notify(&[NotifyState::Ready])
}

/// Runs `work`, which `what` describes, as in "Checking the backup".
pub fn step<T>(what: &str, work: impl FnOnce() -> T) -> T {
    measured_step(what, || None, work)
}

/// The same for a step that can tell the share of it that is done, from 0 to 1.
pub fn measured_step<T>(what: &str, share_done: impl Fn() -> Option<f64> + Send, work: impl FnOnce() -> T) -> T {
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || keep_reporting(what, share_done, &ended));
        // Dropped when the work returns or panics, which ends the reports.
        let _running = running;
        work()
    })
}

fn keep_reporting(what: &str, share_done: impl Fn() -> Option<f64>, ended: &Receiver<()>) {
    let started = Instant::now();
    let is_running_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(FIRST_REPORT_AFTER) {
        return;
    }
    report(&describe(what, share_done(), started.elapsed()));
    while is_running_after(REPORT_INTERVAL) {
        report(&describe(what, share_done(), started.elapsed()));
    }
    tell_systemd("");
}

fn describe(what: &str, share_done: Option<f64>, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs();
    match share_done {
        // A share is an estimate, and the step has not ended.
        Some(share) => format!("{what}: {:.0}%, {seconds} s so far", share.min(0.99) * 100.0),
        None => format!("{what}: {seconds} s so far"),
    }
}

fn report(text: &str) {
    // Only the server keeps a log.
    if tracing::dispatcher::has_been_set() {
        tracing::info!("{text}");
    } else {
        eprintln!("{text}");
    }
    tell_systemd(text);
}

/// Does nothing outside systemd. The work goes on whether or not it is heard.
fn tell_systemd(status: &str) {
    let mut states = vec![NotifyState::Status(status)];
    if !IS_READY.load(Ordering::Relaxed) {
        states.push(NotifyState::ExtendTimeoutUsec(EXTRA_TIME.as_micros() as u32));
    }
    sd_notify::notify(&states).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_step_never_claims_to_be_complete() {
        let elapsed = Duration::from_millis(6400);
        assert_eq!(describe("Copying", Some(0.426), elapsed), "Copying: 43%, 6 s so far");
        assert_eq!(describe("Copying", Some(1.2), elapsed), "Copying: 99%, 6 s so far");
        assert_eq!(describe("Checking", None, elapsed), "Checking: 6 s so far");
    }

    #[test]
    fn a_panic_in_the_work_ends_the_reports_and_reaches_the_caller() {
        assert!(std::panic::catch_unwind(|| step("Failing", || panic!("a deliberate panic"))).is_err());
    }
}
