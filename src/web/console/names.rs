//! Buyers' names for pages. They are not stored, so they are read in the background and kept in memory for a while.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};

use crate::app::Company;
use crate::clock::Clock;
use crate::fiscal::{DocumentKind, Source, text};
use crate::limits::{Permit, Semaphore};
use crate::net::{Cause, Failure};
use crate::store::CompanyId;

const MAX_NAMES: usize = 2000;
const MAX_CHARS: usize = 100;
const MAX_READERS: usize = 4;
/// What has not come by then is left to the page's script, or to its next load.
const MAX_WAIT: Duration = Duration::from_millis(600);
const KNOWN_FOR: Duration = Duration::from_secs(600);
const AWAITED_FOR: Duration = Duration::from_secs(60);
const UNAVAILABLE_FOR: Duration = Duration::from_secs(20);

/// Whose name is wanted, which also says where to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Sale { id: String, is_invoice: bool },
    Customer { id: String },
    Document { account: String, kind: DocumentKind, id: String },
}

#[derive(Clone, PartialEq, Eq)]
pub enum Name {
    Awaited,
    Unavailable,
    /// A sale's tax id is as the buyer typed it. A document's is empty for a final consumer.
    Known {
        name: Option<String>,
        tax_id: Option<String>,
    },
}

pub type Wanted = (Arc<Company>, Subject);
type Key = (CompanyId, Subject);

pub struct Names {
    cache: Mutex<Cache>,
    arrived: Condvar,
    readers: Semaphore,
    clock: Clock,
}

#[derive(Default)]
struct Cache {
    /// Each with the time at which it expires.
    names: HashMap<Key, (Timestamp, Name)>,
    /// The latest page's come first.
    unread: VecDeque<Wanted>,
}

fn key_of((company, subject): &Wanted) -> Key {
    (company.id, subject.clone())
}

impl Names {
    pub fn new(clock: &Clock) -> Arc<Self> {
        Arc::new(Self {
            cache: Mutex::default(),
            arrived: Condvar::new(),
            readers: Semaphore::new(MAX_READERS),
            clock: clock.steady(),
        })
    }

    /// One answer for each, in order. It waits briefly, and only when it is the first to ask for a name.
    pub(super) fn get(self: &Arc<Self>, wanted: &[Wanted]) -> Vec<Name> {
        let keys: Vec<Key> = wanted.iter().map(key_of).collect();
        let mut cache = self.cache.lock();
        let queued = cache.queue(wanted, self.clock.now());
        if queued > 0 {
            self.start_readers(queued);
            self.arrived.wait_while_for(&mut cache, |cache| keys.iter().any(|key| cache.awaits(key)), MAX_WAIT);
        }
        keys.iter().map(|key| cache.names.get(key).map_or(Name::Unavailable, |(_, name)| name.clone())).collect()
    }

    fn start_readers(self: &Arc<Self>, most: usize) {
        for place in (0..most).map_while(|_| self.readers.try_acquire()) {
            let names = self.clone();
            if let Err(error) = std::thread::Builder::new().spawn(move || names.read_all(place)) {
                tracing::warn!(%error, "buyers' names could not be read");
            }
        }
    }

    fn read_all(&self, place: Permit) {
        let mut cache = self.cache.lock();
        while let Some(wanted) = cache.unread.pop_front() {
            drop(cache);
            let answer = read(&wanted.0, &wanted.1);
            cache = self.cache.lock();
            cache.keep(&wanted, answer, self.clock.now());
            self.arrived.notify_all();
        }
        // Given back under the lock, or a page could queue a name just now and find no place for its reader.
        drop(place);
    }
}

impl Cache {
    fn awaits(&self, key: &Key) -> bool {
        matches!(self.names.get(key), Some((_, Name::Awaited)))
    }

    /// Queues those that it lacks, and returns how many.
    fn queue(&mut self, wanted: &[Wanted], now: Timestamp) -> usize {
        self.names.retain(|_, (expires_at, _)| now < *expires_at);
        if self.names.len() + wanted.len() > MAX_NAMES {
            self.names.clear();
        }
        let Self { names, unread } = self;
        unread.retain(|waiting| names.contains_key(&key_of(waiting)));

        let before = unread.len();
        for one in wanted.iter().rev() {
            names.entry(key_of(one)).or_insert_with(|| {
                unread.push_front(one.clone());
                (now + AWAITED_FOR, Name::Awaited)
            });
        }
        unread.len() - before
    }

    fn keep(&mut self, wanted: &Wanted, answer: Result<Name, Failure>, now: Timestamp) {
        let unavailable = (now + UNAVAILABLE_FOR, Name::Unavailable);
        let failure = match answer {
            Ok(name) => return self.set(wanted, (now + KNOWN_FOR, name)),
            Err(failure) => failure,
        };
        self.set(wanted, unavailable.clone());
        if matches!(failure.cause, Cause::NotFound | Cause::Refused) {
            return;
        }
        // The service would fail the company's other reads too, and is spared them.
        for waiting in std::mem::take(&mut self.unread) {
            if waiting.0.id == wanted.0.id && waiting.1.is_at_provider() == wanted.1.is_at_provider() {
                self.set(&waiting, unavailable.clone());
            } else {
                self.unread.push_back(waiting);
            }
        }
    }

    /// An answer that comes after its place was given up is dropped, which keeps the bound.
    fn set(&mut self, wanted: &Wanted, entry: (Timestamp, Name)) {
        if let Some(place) = self.names.get_mut(&key_of(wanted)) {
            *place = entry;
        }
    }
}

impl Subject {
    fn is_at_provider(&self) -> bool {
        matches!(self, Self::Document { .. })
    }
}

fn read(company: &Company, subject: &Subject) -> Result<Name, Failure> {
    match subject {
        Subject::Sale { id, is_invoice } => {
            let source = if *is_invoice { Source::Invoice } else { Source::PaymentIntent };
            let Some(sale) = company.stripe.sale(id, source, company.policy())? else { return Ok(Name::Unavailable) };
            Ok(known(sale.buyer.name.or(sale.buyer.email), sale.buyer.tax_id.map(|given| given.text)))
        }
        Subject::Customer { id } => Ok(known(company.stripe.customer_name(id)?, None)),
        // In another account the same id is someone else's document.
        Subject::Document { account, .. } if *account != company.catalog()?.account => Ok(Name::Unavailable),
        Subject::Document { kind, id, .. } => {
            let Some(document) = company.provider()?.read(*kind, id)? else { return Ok(Name::Unavailable) };
            Ok(known(document.buyer_name, document.buyer_tax_id))
        }
    }
}

fn known(name: Option<String>, tax_id: Option<String>) -> Name {
    let name = text::field(name.as_deref(), MAX_CHARS);
    Name::Known { name, tax_id: tax_id.map(|tax_id| text::fit(&tax_id, MAX_CHARS)) }
}
