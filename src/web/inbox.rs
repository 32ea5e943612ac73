//! Carries events from the HTTP workers to the database: whatever is waiting goes into one synced commit.
//! Between deliveries, it files what a burst left in the journal.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::oneshot;

use crate::store::billing::arrivals;
use crate::store::billing::events::NewEvent;
use crate::store::{Db, Store};
use crate::work::intake;

/// Beyond this many waiting, Stripe is told to come back later.
const MAX_WAITING: usize = 4096;
const MAX_BATCH_SIZE: usize = 512;
/// No delivery for this long means that the burst is over.
const QUIET: Duration = Duration::from_millis(5);
const FILED_WHEN_QUIET: usize = 1024;
/// A burst that never ends still has its events filed, faster than any provider takes documents.
const BURST_FILING_INTERVAL: Duration = Duration::from_millis(100);
const FILED_IN_A_BURST: usize = 32;
const RETRY_WAIT: Duration = Duration::from_secs(1);

struct Delivery {
    event: NewEvent,
    reply: oneshot::Sender<bool>,
}

pub struct Inbox(SyncSender<Delivery>);

impl Inbox {
    pub fn open(store: Store) -> Result<Self> {
        let (sender, deliveries) = sync_channel(MAX_WAITING);
        // The last run may have ended during a burst.
        let filing_wait = store.read(arrivals::any)?.then_some(QUIET);
        let writer = InboxWriter { store, deliveries, filing_wait, filed_at: Instant::now() };
        std::thread::Builder::new().name("inbox".into()).spawn(move || writer.run())?;
        Ok(Self(sender))
    }

    /// Whether the event is on disk.
    pub async fn store(&self, event: NewEvent) -> bool {
        let (reply, is_stored) = oneshot::channel();
        self.0.try_send(Delivery { event, reply }).is_ok() && is_stored.await.unwrap_or(false)
    }
}

struct InboxWriter {
    store: Store,
    deliveries: Receiver<Delivery>,
    /// How long to wait for a delivery before filing. `None` while the journal is empty.
    filing_wait: Option<Duration>,
    filed_at: Instant,
}

impl InboxWriter {
    fn run(mut self) {
        loop {
            match self.deliveries.recv_timeout(self.filing_wait.unwrap_or(Duration::MAX)) {
                Ok(first) => self.store_batch(first),
                Err(RecvTimeoutError::Timeout) => self.file(FILED_WHEN_QUIET),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if self.filing_wait.is_some() && self.filed_at.elapsed() >= BURST_FILING_INTERVAL {
                self.file(FILED_IN_A_BURST);
            }
        }
    }

    fn store_batch(&mut self, first: Delivery) {
        let mut events = vec![first.event];
        let mut replies = vec![first.reply];
        let written = self.write("events could not be stored", |db| {
            // Taken only now, so that those that arrived during the wait for the database join in.
            for delivery in self.deliveries.try_iter().take(MAX_BATCH_SIZE - 1) {
                events.push(delivery.event);
                replies.push(delivery.reply);
            }
            intake::store_together(db, &events)
        });
        for reply in replies {
            // Stripe may have hung up. The event is stored all the same.
            reply.send(written.is_some()).ok();
        }
        if written == Some(true) {
            self.filing_wait = Some(QUIET);
        }
    }

    fn file(&mut self, limit: usize) {
        let any_remain = self.write("stored events could not be filed", |db| intake::file_arrivals(db, limit));
        self.filed_at = Instant::now();
        self.filing_wait = match any_remain {
            Some(true) => Some(QUIET),
            Some(false) => None,
            None => Some(RETRY_WAIT),
        };
    }

    /// `None` after an error or a panic, neither of which may end the thread.
    fn write<T>(&self, failure: &str, change: impl FnOnce(&Db) -> Result<T>) -> Option<T> {
        let written = catch_unwind(AssertUnwindSafe(|| self.store.write(change))).ok()?;
        written.inspect_err(|error| tracing::error!(error = format!("{error:#}"), "{failure}")).ok()
    }
}
