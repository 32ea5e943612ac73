//! Switchable faults, call counts and the log of recent requests, the same for every simulator.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::wire::{Reply, Request};

const MAX_LOGGED_REQUESTS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Token,
    /// Series, taxes, exemption reasons, the generic service and the account.
    Catalog,
    /// Documents by reference, number or text.
    Search,
    List,
    Read,
    FindCustomer,
    /// Creates or updates a customer.
    Customer,
    Create,
    Line,
    /// Changes a draft's header.
    Edit,
    Finalise,
    Delete,
    Cancel,
    Receipt,
    Email,
    Pdf,
    Saft,
    StripeWrite,
}

impl Operation {
    pub fn is_write(self) -> bool {
        use Operation::*;
        !matches!(self, Token | Catalog | Search | List | Read | FindCustomer | Pdf | Saft)
    }
}

#[derive(Clone)]
pub enum Effect {
    /// Answers this status without doing the request.
    Status(u16),
    /// Answers 429 with this `Retry-After`, in seconds.
    Throttle(u32),
    /// Sends this reply without doing the request.
    Answer(Reply),
    DoThenStatus(u16),
    /// Loses the request on its way in.
    Drop,
    /// Does the request and loses the reply.
    LoseReply,
    /// Fails now, and does the request once the clock has moved this far.
    LandLate(Duration),
    /// Like `Drop`, but over HTTP the connection first stays open for this long in real time.
    Hang(Duration),
    Before(Arc<dyn Fn() + Send + Sync>),
    After(Arc<dyn Fn() + Send + Sync>),
}

impl Effect {
    /// Runs `action` just before the request is done. It may call the simulator, or panic.
    pub fn before(action: impl Fn() + Send + Sync + 'static) -> Self {
        Self::Before(Arc::new(action))
    }

    /// Runs `action` between doing the request and answering it.
    pub fn after(action: impl Fn() + Send + Sync + 'static) -> Self {
        Self::After(Arc::new(action))
    }

    fn random(rng: &mut fastrand::Rng) -> Self {
        match rng.u8(..8) {
            0 => Self::Throttle(rng.u32(1..10)),
            1 => Self::Status([401, 500, 502, 503][rng.usize(..4)]),
            2 => Self::DoThenStatus(500),
            3 => Self::Drop,
            4 | 5 => Self::LoseReply,
            _ => Self::LandLate(Duration::from_secs(rng.u64(1..30))),
        }
    }
}

/// An effect and the requests it hits. It lasts for ever unless limited by `times`.
#[derive(Clone)]
pub struct Fault {
    effect: Effect,
    operation: Option<Operation>,
    writes_only: bool,
    containing: Option<String>,
    skip: usize,
    times: usize,
}

impl Fault {
    pub fn any(effect: Effect) -> Self {
        Self { effect, operation: None, writes_only: false, containing: None, skip: 0, times: usize::MAX }
    }

    pub fn writes(effect: Effect) -> Self {
        Self { writes_only: true, ..Self::any(effect) }
    }

    pub fn on(operation: Operation, effect: Effect) -> Self {
        Self { operation: Some(operation), ..Self::any(effect) }
    }

    /// Only requests with `text` in their path, decoded query or body.
    pub fn containing(self, text: &str) -> Self {
        Self { containing: Some(text.to_owned()), ..self }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// Lets this many matching requests through first.
    pub fn skip(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    /// Whether it hits this request. It counts the request if it matches.
    fn hits(&mut self, operation: Operation, request: &Request) -> bool {
        let matches = self.times > 0
            && self.operation.is_none_or(|wanted| wanted == operation)
            && (!self.writes_only || operation.is_write())
            && self.containing.as_ref().is_none_or(|text| request.mentions(text));
        if !matches {
            return false;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        self.times -= 1;
        true
    }
}

#[derive(Default)]
pub struct Faults(Mutex<Switches>);

#[derive(Default)]
struct Switches {
    faults: Vec<Fault>,
    random: Option<(fastrand::Rng, f64)>,
    latency: Duration,
    calls: HashMap<Operation, usize>,
    log: VecDeque<(Operation, Request)>,
}

impl Faults {
    /// The earliest added fault that matches a request is the one that applies.
    pub fn add(&self, fault: Fault) {
        self.0.lock().faults.push(fault);
    }

    /// Gives each request this probability of a random effect. Late requests land within 30 seconds.
    pub fn randomise(&self, seed: u64, probability: f64) {
        self.0.lock().random = Some((fastrand::Rng::with_seed(seed), probability));
    }

    /// Ends every fault, the random ones too.
    pub fn clear(&self) {
        let mut switches = self.0.lock();
        switches.faults.clear();
        switches.random = None;
    }

    /// Delays every reply over HTTP.
    pub fn set_latency(&self, latency: Duration) {
        self.0.lock().latency = latency;
    }

    pub fn calls(&self, operation: Operation) -> usize {
        self.0.lock().calls.get(&operation).copied().unwrap_or(0)
    }

    pub fn total_calls(&self) -> usize {
        self.0.lock().calls.values().sum()
    }

    /// The last few hundred requests, oldest first.
    pub fn requests(&self) -> Vec<(Operation, Request)> {
        self.0.lock().log.iter().cloned().collect()
    }

    /// Records the request, and gives the effect it meets and the latency.
    pub(super) fn record_request(&self, operation: Operation, request: &Request) -> (Option<Effect>, Duration) {
        let switches = &mut *self.0.lock();
        *switches.calls.entry(operation).or_default() += 1;
        if switches.log.len() == MAX_LOGGED_REQUESTS {
            switches.log.pop_front();
        }
        switches.log.push_back((operation, request.clone()));
        let mut chosen = None;
        for fault in &mut switches.faults {
            if fault.hits(operation, request) {
                chosen = Some(fault.effect.clone());
                break;
            }
        }
        switches.faults.retain(|fault| fault.times > 0);
        let effect = chosen.or_else(|| {
            let (rng, probability) = switches.random.as_mut()?;
            (rng.f64() < *probability).then(|| Effect::random(rng))
        });
        (effect, switches.latency)
    }
}
