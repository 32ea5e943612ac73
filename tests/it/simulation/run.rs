//! One seed: a storm of trade and faults, then calm, then a person who clears the queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use faturista::app::{App, Config};
use faturista::queue;
use faturista::sandbox::{Effect, Event, Fault, Quirks, RepeatedUid, Service, sign};
use faturista::work::intake::{self, Admission, Endpoint};
use faturista::{actions, work};
use jiff::Timestamp;

use super::accountant::Accountant;
use super::mischief::Meddler;
use super::stage::{Odds, Process, Stage};
use super::trade::Trade;
use super::{Figures, audit};
use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, Snapshot, World};

/// An ordinary day, and the eves of a month, of its reporting day and of a year.
const STARTS: [&str; 4] =
    ["2027-03-10T10:00:00Z", "2027-03-31T20:00:00Z", "2027-05-04T20:00:00Z", "2026-12-31T21:00:00Z"];
const MAX_QUEUE_ROUNDS: usize = 12;
const MAX_JOBS_IN_A_WAIT: usize = 100_000;

pub struct Run {
    seed: u64,
    world: World,
    stage: Arc<Stage>,
    trades: Vec<Trade>,
    /// Events on their way, each with its company.
    post: Vec<(usize, Event)>,
    /// The first has nothing but settings, like a data folder set up again after a loss.
    snapshots: Vec<Snapshot>,
}

impl Run {
    pub fn play(seed: u64) -> Figures {
        // Most seeds crowd their faults onto a few sales. Every fourth is a rush, with backlogs and long lists.
        let (sales, another_turn, density) = if seed % 4 == 3 { (500, 0.3, 0.2) } else { (25, 0.88, 1.0) };
        let mut run = Self::new(seed);
        run.start_faults(density);
        for _ in 0..sales {
            let trade = &mut run.trades[run.stage.below(run.stage.sellers.len())];
            if run.stage.chance(1.0 - density) {
                trade.follow_up(&run.stage);
            }
            trade.sell(&run.stage);
            while run.stage.chance(another_turn) {
                run.turn();
            }
        }
        run.stop_faults();
        audit::nothing_is_missing(&run.stage, seed);
        run.clear_the_queue();
        audit::nothing_is_missing(&run.stage, seed);
        audit::count_outcomes(&run.stage);
        std::mem::take(&mut run.stage.figures.lock())
    }

    fn new(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let world = World::with(dice.choice(STARTS).unwrap(), Config::default());
        actions::companies::apply_platform(&world.app, ACTOR, world.stripe.platform_settings()).unwrap();
        let seller = |firm: usize| {
            let slug = format!("firma{firm}");
            let shop = if firm == 0 { world.stripe.connected_shop(&slug) } else { world.stripe.shop(&slug) };
            let seller = Seller::new(&world, &slug, [Provider::InvoiceXpress, Provider::TocOnline][firm % 2], shop);
            seller.books.set_quirks(quirks(&mut dice));
            seller
        };
        let sellers: Vec<Seller> = (0..4).map(seller).collect();
        let stage = Arc::new(Stage::new(dice, sellers, &world.app));
        let route = |url: &str, service| world.bridge.route(url, Meddler { stage: Arc::downgrade(&stage), service });
        route(world.app.config.stripe_url.as_str(), Arc::new(world.stripe.clone()));
        let mut trades = Vec::new();
        for (firm, seller) in stage.sellers.iter().enumerate() {
            route(&seller.provider_url, seller.books.clone());
            stage.change_settings(firm, true);
            trades.push(Trade::new(firm, seller.shop.clone(), world.ecb.clone()));
        }
        Self { seed, snapshots: vec![world.snapshot()], world, stage, trades, post: Vec::new() }
    }

    fn services(&self) -> Vec<&dyn Service> {
        let providers = self.stage.sellers.iter().map(|seller| &*seller.books as &dyn Service);
        providers.chain([&self.world.stripe as &dyn Service, &self.world.ecb]).collect()
    }

    fn start_faults(&self, density: f64) {
        let one_of = |chances: &[f64]| self.stage.pick(chances).unwrap() * density;
        let odds = Odds {
            bad_call: one_of(&[0.0, 0.02, 0.08, 0.2]),
            crash: one_of(&[0.0, 0.002, 0.01]),
            failed_write: one_of(&[0.0, 0.005, 0.02]),
            race: one_of(&[0.0, 0.02, 0.08]),
            dropped: one_of(&[0.0, 0.1, 0.5]),
            rollback: one_of(&[0.0, 0.005, 0.02]),
            outage: one_of(&[0.0, 0.01, 0.03]),
            new_settings: one_of(&[0.0, 0.03]),
        };
        self.stage.trace(format_args!("{odds:?}"));
        *self.stage.odds.lock() = odds;
        for service in self.services() {
            service.faults().randomise(self.stage.below(1 << 30) as u64, odds.bad_call);
        }
    }

    fn turn(&mut self) {
        let (stage, odds) = (self.stage.clone(), self.stage.odds());
        let firm = stage.below(stage.sellers.len());
        match stage.below(20) {
            0..=6 => self.deliver_some(),
            7..=9 => (0..stage.below(12)).for_each(|_| _ = self.run_one()),
            10..=13 => self.wait(Duration::from_secs(1 + stage.below(120) as u64)),
            14 if stage.chance(0.2) => self.wait(HOUR * (1 + stage.below(4) as u32)),
            14 | 15 => _ = self.trades[firm].follow_up(&stage),
            16 | 17 => self.trades[firm].refund(&stage),
            18 => Accountant { stage: &stage, firm }.wander(),
            _ => _ = Accountant { stage: &stage, firm }.work_the_queue(),
        }
        if stage.chance(odds.new_settings) {
            stage.change_settings(firm, false);
        }
        if stage.chance(odds.outage) {
            self.break_a_service(firm);
        }
        if stage.chance(odds.rollback * 2.0) {
            self.snapshots.push(self.world.snapshot());
            stage.trace(format_args!("snapshot {}", self.snapshots.len() - 1));
        }
        if stage.chance(odds.rollback) {
            self.roll_back();
        }
        self.check();
    }

    fn break_a_service(&self, firm: usize) {
        let (stage, books) = (&self.stage, &self.stage.sellers[firm].books);
        let outage = || Fault::any(Effect::Status(503)).times(1 + stage.below(30));
        stage.note("outages, spent quotas and expired credentials", firm);
        match stage.below(7) {
            0 => self.world.stripe.faults().add(outage()),
            1 => books.faults().add(outage()),
            2 => books.faults().add(Fault::writes(Effect::LoseReply).times(1 + stage.below(12))),
            3 => books.change_credentials(),
            4 => books.set_quota_exhausted(true),
            5 => books.expire_tokens(),
            _ => self.cure(firm),
        }
    }

    fn cure(&self, firm: usize) {
        self.stage.sellers[firm].books.set_quota_exhausted(false);
        self.stage.change_settings(firm, true);
    }

    /// To any snapshot, even one taken before an earlier rollback.
    fn roll_back(&mut self) {
        let count = self.snapshots.len();
        let at = if self.stage.chance(0.6) { count - 1 } else { self.stage.below(count) };
        self.stage.note("rollbacks", format_args!("to snapshot {at}"));
        self.world.roll_back(&self.snapshots[at]);
        *self.stage.process.lock() = Process::of(&self.world.app, self.world.clock.now());
    }

    /// In any order. Some are lost, and some come again later.
    fn deliver_some(&mut self) {
        let (stage, app) = (&self.stage, &self.world.app);
        for (firm, seller) in stage.sellers.iter().enumerate() {
            self.post.extend(seller.shop.take_events().into_iter().map(|event| (firm, event)));
        }
        work::upkeep(app).unwrap();
        for _ in 0..stage.below(self.post.len() + 1) {
            let (firm, event) = self.post.swap_remove(stage.below(self.post.len()));
            if stage.chance(stage.odds().dropped) {
                stage.note("events dropped", &event.id);
                continue;
            }
            let seller = &stage.sellers[firm];
            let endpoint = if firm == 0 { Endpoint::Connect } else { Endpoint::Company(&seller.slug) };
            let header = sign(&event.body, &seller.shop.webhook_secret(), app.now());
            let Admission::Genuine(incoming) = intake::admit(app, endpoint, &header, event.body.as_bytes()) else {
                panic!("seed {}: a genuine event was not admitted", self.seed);
            };
            let is_new = app.store.write(|db| incoming.record(db, false)).unwrap();
            stage.note(if is_new { "events delivered" } else { "events repeated" }, &event.kind);
            if stage.chance(0.25) {
                self.post.push((firm, event));
            }
        }
    }

    /// Runs a job of any ready lane, and then does what the dispatcher or systemd would about its end.
    fn run_one(&mut self) -> bool {
        let (stage, app) = (&self.stage, self.world.app.clone());
        let Some(job) = app.store.write(|db| queue::take_one(db, |lanes| stage.below(lanes))).unwrap() else {
            return false;
        };
        stage.note("jobs run", format_args!("{} {} of {}", job.kind, job.subject, job.lane.owner.0));
        stage.process.lock().running = Some(job.clone());
        let ended = catch_unwind(AssertUnwindSafe(|| work::run(&app, &job)));
        let Process { crashed, rolled_back_at, .. } = stage.process.lock().clone();
        stage.process.lock().running = None;
        app.store.fail_commits(false);
        if crashed {
            self.world.clock.advance(Duration::from_secs(1));
            // The store holds nothing but what was committed, so it need not be opened again.
            self.world.app = App::new(app.store.clone(), app.config.clone(), app.transport.clone()).unwrap();
            work::prepare(&self.world.app).unwrap();
            *stage.process.lock() = Process::of(&self.world.app, rolled_back_at);
        } else if ended.expect("only a crash panics").is_err() {
            app.store.write(queue::recover).unwrap();
        }
        self.check();
        true
    }

    fn wait(&mut self, time: Duration) {
        let end: Timestamp = self.world.clock.now() + time;
        for _ in 0..MAX_JOBS_IN_A_WAIT {
            if !self.run_one() {
                let wake = self.world.read(queue::next_wake).filter(|wake| *wake <= end);
                self.world.clock.advance_to(wake.unwrap_or(end));
                if wake.is_none() {
                    return;
                }
            }
        }
        panic!("seed {}: the jobs never come to rest", self.seed);
    }

    fn check(&self) {
        self.stage.watch();
        if let Some(breach) = &self.stage.judge.lock().breach {
            panic!("seed {}: {breach}", self.seed);
        }
    }

    /// Events that have not arrived by now never will.
    fn stop_faults(&mut self) {
        self.stage.trace("the faults stop");
        *self.stage.odds.lock() = Odds::default();
        self.services().iter().for_each(|service| service.faults().clear());
        for firm in 0..self.trades.len() {
            self.cure(firm);
            while self.trades[firm].follow_up(&self.stage) {}
        }
        self.wait(DAY + HOUR * 2);
    }

    fn clear_the_queue(&mut self) {
        for _ in 0..MAX_QUEUE_ROUNDS {
            let firms = 0..self.trades.len();
            if firms.map(|firm| Accountant { stage: &self.stage, firm }.work_the_queue()).sum::<usize>() == 0 {
                return;
            }
            self.wait(MINUTE * 20);
            // An old draft is looked at only now and then.
            if audit::has_unnoticed_draft(&self.stage) {
                self.wait(DAY);
            }
        }
        panic!("seed {}: the queue has a dead end", self.seed);
    }
}

/// Either side of each thing that is unconfirmed about the providers.
fn quirks(dice: &mut fastrand::Rng) -> Quirks {
    Quirks {
        search_lag: Duration::from_secs(dice.choice([0, 15, 25]).unwrap()),
        search_misses_drafts: dice.bool(),
        ties_to_even: dice.bool(),
        keeps_price_decimals: dice.bool(),
        date_checked_at_header: dice.bool(),
        repeated_uid: dice.choice([RepeatedUid::Replays, RepeatedUid::Conflicts, RepeatedUid::Forgotten]).unwrap(),
        archives_issued: dice.bool(),
        archived_flags_exclusive: dice.bool(),
        deleted_draft_readable: dice.bool(),
        reference_filter_refused: dice.bool(),
        rotates_refresh_token: dice.bool(),
        ..Quirks::default()
    }
}
