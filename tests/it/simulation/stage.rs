//! What every part of a simulation shares: the dice, the companies, the running product and the judge.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use faturista::actions::companies;
use faturista::app::App;
use faturista::clock::Clock;
use faturista::queue::Job;
use faturista::sandbox::HeldDocument;
use faturista::store::{CompanyId, Db};
use jiff::Timestamp;
use jiff::civil::Date;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::Figures;
use super::intentions::Replaced;
use super::judge::{Judge, Truth};
use super::rules::Rules;
use crate::world::{ACTOR, Seller};

pub const ROLLBACKS: &str = "rollbacks";
const MAX_UNNOTICED_CLOCK_ERROR: std::time::Duration = std::time::Duration::from_secs(120);

pub struct Stage {
    pub sellers: Vec<Seller>,
    pub clock: Clock,
    pub judge: Mutex<Judge>,
    pub figures: Mutex<Figures>,
    /// Zero once the faults have stopped.
    pub odds: Mutex<Odds>,
    pub process: Mutex<Process>,
    /// The subjects of the jobs that met a crash or failing commits.
    pub interrupted: Mutex<HashSet<String>>,
    dice: Mutex<fastrand::Rng>,
    traced: bool,
}

/// The chance of each fault. A seed leaves some out, since one kind of fault can hide another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odds {
    /// Of a request: 429, 401, 5xx, a lost reply, a late landing.
    pub bad_call: f64,
    /// Before and after each call that a job makes.
    pub crash: f64,
    pub failed_write: f64,
    pub race: f64,
    /// Of an event.
    pub dropped: f64,
    /// Of a turn.
    pub rollback: f64,
    pub restore: f64,
    pub clock_jump: f64,
    pub outage: f64,
    pub new_settings: f64,
    /// Of a sale.
    pub scene: f64,
}

/// The product between two restarts.
#[derive(Clone)]
pub struct Process {
    pub server: Arc<App>,
    /// For people, with adapters of its own, like a command beside the server.
    pub desk: Arc<App>,
    /// The job whose calls may be meddled with.
    pub running: Option<Job>,
    /// Its last call may have been part of finalising: a first try, or the renewal of a token.
    pub may_be_finalising: bool,
    pub crashed: bool,
    pub rolled_back_at: Timestamp,
}

impl Process {
    pub fn of(server: &Arc<App>, rolled_back_at: Timestamp) -> Self {
        let desk = App::new(server.store.clone(), server.config.clone(), server.transport.clone()).unwrap();
        Self { server: server.clone(), desk, running: None, may_be_finalising: false, crashed: false, rolled_back_at }
    }
}

impl Stage {
    pub fn new(dice: fastrand::Rng, sellers: Vec<Seller>, server: &Arc<App>, clock: Clock) -> Self {
        Self {
            clock,
            judge: Mutex::new(Judge::new(sellers.len())),
            sellers,
            figures: Mutex::default(),
            odds: Mutex::default(),
            process: Mutex::new(Process::of(server, Timestamp::UNIX_EPOCH)),
            interrupted: Mutex::default(),
            dice: Mutex::new(dice),
            traced: std::env::var_os("SIMULATION_TRACE").is_some(),
        }
    }

    pub fn odds(&self) -> Odds {
        *self.odds.lock()
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.dice.lock().f64() < probability
    }

    pub fn below(&self, limit: usize) -> usize {
        self.dice.lock().usize(..limit)
    }

    pub fn pick<T: Clone>(&self, options: &[T]) -> Option<T> {
        self.dice.lock().choice(options).cloned()
    }

    pub fn one_of<T: Clone>(&self, options: &[T]) -> T {
        self.pick(options).expect("there are options")
    }

    pub fn today(&self) -> Date {
        self.clock.now().in_tz("Europe/Lisbon").unwrap().date()
    }

    pub fn truth(&self, firm: usize) -> MappedMutexGuard<'_, Truth> {
        MutexGuard::map(self.judge.lock(), |judge| &mut judge.firms[firm])
    }

    pub fn desk(&self) -> Arc<App> {
        self.process.lock().desk.clone()
    }

    pub fn read<T>(&self, query: impl FnOnce(&Db) -> anyhow::Result<T>) -> T {
        self.desk().store.read(query).unwrap()
    }

    /// Companies are saved in order, and numbered from 1.
    pub fn company_id(firm: usize) -> CompanyId {
        CompanyId(firm as i64 + 1)
    }

    pub fn add(&self, figure: &str, count: usize) {
        *self.figures.lock().entry(figure.to_owned()).or_default() += count as u64;
    }

    /// Counts something that happened, and traces it.
    pub fn note(&self, figure: &str, detail: impl Display) {
        self.add(figure, 1);
        self.trace(format_args!("{figure}: {detail}"));
    }

    pub fn has_happened(&self, figure: &str) -> bool {
        self.figures.lock().contains_key(figure)
    }

    pub fn trace(&self, text: impl Display) {
        if self.traced {
            println!("{} {text}", self.clock.now());
        }
    }

    /// Shows the judge whatever has changed at the providers.
    pub fn watch(&self) {
        let today = self.today();
        for (firm, seller) in self.sellers.iter().enumerate() {
            let changed = seller.books.changed_documents();
            for held in &changed {
                let HeldDocument { kind, id, reference, state, total, .. } = held;
                self.trace(format_args!("  {} holds {kind} {id} {reference} {state:?} {total}", seller.slug));
            }
            self.judge.lock().see(firm, changed, today);
        }
    }

    pub fn rules(&self, firm: usize) -> Rules {
        self.truth(firm).intentions.rules().clone()
    }

    pub fn change_one_setting(&self, firm: usize) {
        self.save_rules(firm, self.rules(firm).with_one_change(self));
    }

    pub fn save_rules(&self, firm: usize, rules: Rules) {
        let seller = &self.sellers[firm];
        self.note("changes of settings", format_args!("{} {rules:?}", seller.slug));
        companies::apply(&self.desk(), ACTOR, rules.settings(seller)).unwrap();
        let at = self.desk().now().max(self.clock.now() - MAX_UNNOTICED_CLOCK_ERROR);
        let mut truth = self.truth(firm);
        let replaced = Replaced { sales_so_far: truth.sold.len(), at };
        truth.intentions.set_rules(rules, replaced);
    }
}
