//! Carries events from the HTTP workers to the database: whatever is waiting goes into one synced commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::Result;
use tokio::sync::oneshot;

use crate::store::Store;
use crate::work::intake::Incoming;

/// Beyond this many waiting, Stripe is told to come back later.
const MAX_WAITING: usize = 4096;
const MAX_BATCH_SIZE: usize = 512;

type Delivery = (Incoming, oneshot::Sender<bool>);

pub struct Inbox(SyncSender<Delivery>);

impl Inbox {
    pub fn open(store: Store) -> Result<Self> {
        let (sender, receiver) = sync_channel(MAX_WAITING);
        std::thread::Builder::new().name("inbox".into()).spawn(move || write_batches(&store, &receiver))?;
        Ok(Self(sender))
    }

    /// Whether the event and its job are on disk.
    pub async fn store(&self, incoming: Incoming) -> bool {
        let (sender, receiver) = oneshot::channel();
        self.0.try_send((incoming, sender)).is_ok() && receiver.await.unwrap_or(false)
    }
}

fn write_batches(store: &Store, receiver: &Receiver<Delivery>) {
    while let Ok(first) = receiver.recv() {
        let mut batch = vec![first];
        let written = catch_unwind(AssertUnwindSafe(|| {
            store.write(|db| {
                // Those that arrive while the others are being written join them.
                for index in 0..MAX_BATCH_SIZE {
                    if index == batch.len() {
                        let Ok(next) = receiver.try_recv() else { break };
                        batch.push(next);
                    }
                    batch[index].0.record(db, false)?;
                }
                Ok(())
            })
        }));
        if let Ok(Err(error)) = &written {
            tracing::error!(error = format!("{error:#}"), events = batch.len(), "events could not be stored");
        }
        for (_, reply) in batch {
            // Stripe may have hung up. The event is stored all the same.
            reply.send(matches!(written, Ok(Ok(())))).ok();
        }
    }
}
