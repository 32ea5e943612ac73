//! What every part of a simulation shares: the dice, the companies, the running product and the judge.

use std::fmt::Display;
use std::sync::Arc;

use faturista::actions::companies;
use faturista::app::App;
use faturista::queue::Job;
use faturista::store::{CompanyId, Db};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Figures;
use super::judge::Judge;
use crate::world::{ACTOR, Seller};

pub struct Stage {
    pub sellers: Vec<Seller>,
    pub judge: Mutex<Judge>,
    pub figures: Mutex<Figures>,
    /// Zero once the faults have stopped.
    pub odds: Mutex<Odds>,
    pub process: Mutex<Process>,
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
    pub outage: f64,
    pub new_settings: f64,
}

/// The product between two restarts.
#[derive(Clone)]
pub struct Process {
    pub server: Arc<App>,
    /// For people, with adapters of its own, like a command beside the server.
    pub desk: Arc<App>,
    /// The job whose calls may be meddled with.
    pub running: Option<Job>,
    pub crashed: bool,
    pub rolled_back_at: Timestamp,
}

impl Process {
    pub fn of(server: &Arc<App>, rolled_back_at: Timestamp) -> Self {
        let desk = App::new(server.store.clone(), server.config.clone(), server.transport.clone()).unwrap();
        Self { server: server.clone(), desk, running: None, crashed: false, rolled_back_at }
    }
}

impl Stage {
    pub fn new(dice: fastrand::Rng, sellers: Vec<Seller>, server: &Arc<App>) -> Self {
        Self {
            judge: Mutex::new(Judge::new(sellers.len())),
            sellers,
            figures: Mutex::default(),
            odds: Mutex::default(),
            process: Mutex::new(Process::of(server, Timestamp::UNIX_EPOCH)),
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

    pub fn trace(&self, text: impl Display) {
        if self.traced {
            println!("{} {text}", self.desk().now());
        }
    }

    /// Shows the judge whatever has changed at the providers.
    pub fn watch(&self) {
        for (firm, seller) in self.sellers.iter().enumerate() {
            let changed = seller.books.changed_documents();
            for it in &changed {
                self.trace(format_args!(
                    "  {} holds {} {} {} {:?}",
                    seller.slug, it.kind, it.id, it.reference, it.state
                ));
            }
            self.judge.lock().see(firm, changed);
        }
    }

    /// Saves random settings with today's credentials. Only `workable` ones are sure to let every sale through.
    pub fn change_settings(&self, firm: usize, workable: bool) {
        let seller = &self.sellers[firm];
        let mut changes = json!({
            "active": workable || self.chance(0.9),
            "start_date": "2026-12-01",
            "document": {"type": self.pick(&["FT", "FR"]), "finalize": self.chance(0.9), "email": self.chance(0.3)},
            "series": [{"name": self.pick(&["WEB", "WEB", "OUTRA"])}],
        });
        if !workable && self.chance(0.2) {
            changes["taxes"] = Value::from([seller.rule("23", "PT")]);
        }
        self.note("changes of settings", format_args!("{} {changes}", seller.slug));
        // It fails while commits do.
        companies::apply(&self.desk(), ACTOR, seller.settings(changes)).ok();
    }
}
