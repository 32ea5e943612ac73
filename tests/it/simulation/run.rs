//! One seed: a storm of trade and faults, then calm, then a person who clears the queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use faturista::app::{App, Config};
use faturista::queue::{self, Job};
use faturista::sandbox::{Effect, Event, Fault, Missing, Operation, Quirks, RepeatedUid, Rounding, Service, sign};
use faturista::store::billing::events;
use faturista::work::intake::{self, Admission, Endpoint};
use faturista::{actions, work};
use jiff::{SignedDuration, Timestamp};

use super::accountant::Accountant;
use super::mischief::Meddler;
use super::operator::Saved;
use super::rules::Rules;
use super::scenes::Scene;
use super::stage::{Odds, Process, Stage};
use super::trade::Trade;
use super::{Figures, audit};
use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, Seller, World};

/// An ordinary day, and the eves of a month, of its reporting day and of a year.
const STARTS: [&str; 4] =
    ["2027-03-10T10:00:00Z", "2027-03-31T20:00:00Z", "2027-05-04T20:00:00Z", "2026-12-31T21:00:00Z"];
pub const FIRMS: usize = 4;
const PROVIDERS: [Provider; 3] = [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni];
const MAX_QUEUE_ROUNDS: usize = 12;
const MAX_JOBS_IN_A_WAIT: usize = 100_000;

pub struct Run {
    seed: u64,
    pub(super) world: World,
    pub(super) stage: Arc<Stage>,
    pub trades: Vec<Trade>,
    /// Events on their way, each with its company.
    post: Vec<(usize, Event)>,
    /// The first has nothing but settings, like a data folder set up again after a loss.
    pub(super) snapshots: Vec<Saved>,
}

impl Run {
    pub fn play(seed: u64) -> Figures {
        // Most seeds crowd their faults onto a few sales. Every fourth is a rush, with backlogs and long lists.
        let (sales, another_turn, density) = if seed % 4 == 3 { (500, 0.3, 0.2) } else { (25, 0.88, 1.0) };
        let mut run = Self::new(seed);
        run.start_faults(density);
        for _ in 0..sales {
            let firm = run.stage.below(FIRMS);
            let trade = &mut run.trades[firm];
            if run.stage.chance(1.0 - density) {
                trade.follow_up(&run.stage);
            }
            trade.sell(&run.stage);
            if run.stage.chance(run.stage.odds().scene) {
                let stage = run.stage.clone();
                Scene::play_one(&mut run, &stage, firm);
            }
            while run.stage.chance(another_turn) {
                run.turn();
            }
        }
        run.stop_faults();
        run.audit();
        run.clear_the_queue();
        run.audit();
        for firm in 0..FIRMS {
            audit::count_outcomes(&run.stage, firm);
        }
        std::mem::take(&mut run.stage.figures.lock())
    }

    fn new(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let world = World::with(dice.choice(STARTS).unwrap(), Config::default());
        actions::companies::apply_platform(&world.app, ACTOR, world.stripe.platform_settings()).unwrap();
        let seller = |firm: usize| {
            let slug = format!("firma{firm}");
            let shop = if firm == 0 { world.stripe.connected_shop(&slug) } else { world.stripe.shop(&slug) };
            let seller = Seller::new(&world, &slug, PROVIDERS[(firm + seed as usize) % PROVIDERS.len()], shop);
            seller.books.set_quirks(quirks(&mut dice));
            seller
        };
        let sellers: Vec<Seller> = (0..FIRMS).map(seller).collect();
        let stage = Arc::new(Stage::new(dice, sellers, &world.app, world.clock.clone()));
        let route = |url: &str, service, firm| {
            world.bridge.route(url, Meddler { stage: Arc::downgrade(&stage), service, firm })
        };
        route(world.app.config.stripe_url.as_str(), Arc::new(world.stripe.clone()), None);
        let mut trades = Vec::new();
        for (firm, seller) in stage.sellers.iter().enumerate() {
            route(&seller.provider_url, seller.books.clone(), Some(firm));
            stage.save_rules(firm, Rules::workable(&stage));
            trades.push(Trade::new(firm, seller.shop.clone(), world.ecb.clone()));
        }
        let mut run = Self { seed, snapshots: Vec::new(), world, stage, trades, post: Vec::new() };
        run.take_snapshot();
        run
    }

    fn services(&self) -> Vec<&dyn Service> {
        let providers = self.stage.sellers.iter().map(|seller| &*seller.books as &dyn Service);
        providers.chain([&self.world.stripe as &dyn Service, &self.world.ecb, &self.world.vies]).collect()
    }

    fn start_faults(&self, density: f64) {
        let one_of = |chances: &[f64]| self.stage.one_of(chances) * density;
        let odds = Odds {
            bad_call: one_of(&[0.0, 0.02, 0.08, 0.2]),
            crash: one_of(&[0.0, 0.002, 0.01]),
            failed_write: one_of(&[0.0, 0.005, 0.02]),
            race: one_of(&[0.0, 0.02, 0.08]),
            dropped: one_of(&[0.0, 0.1, 0.5]),
            rollback: one_of(&[0.0, 0.005, 0.02]),
            restore: one_of(&[0.0, 0.005, 0.02]),
            clock_jump: one_of(&[0.0, 0.005, 0.02]),
            outage: one_of(&[0.0, 0.01, 0.03]),
            new_settings: one_of(&[0.0, 0.03, 0.1]),
            scene: self.stage.one_of(&[0.2, 0.6]) * density * density,
        };
        self.stage.trace(format_args!("{odds:?}"));
        *self.stage.odds.lock() = odds;
        self.end_scripted_faults();
    }

    /// The random ones go on.
    pub fn end_scripted_faults(&self) {
        for service in self.services() {
            service.faults().clear();
            service.faults().randomise(self.stage.below(1 << 30) as u64, self.stage.odds().bad_call);
        }
    }

    pub fn fail_at_stripe(&self, id: &str) {
        self.world.stripe.faults().add(Fault::any(Effect::Status(500)).containing(id));
    }

    fn turn(&mut self) {
        let stage = self.stage.clone();
        let odds = stage.odds();
        let firm = stage.below(FIRMS);
        self.do_something(firm);
        if stage.chance(odds.new_settings) {
            stage.change_one_setting(firm);
        } else if stage.chance(0.05) {
            stage.save_rules(firm, Rules::workable(&stage));
        }
        if stage.chance(odds.outage) {
            self.break_a_service(firm);
        }
        self.have_a_bad_day();
        self.check();
    }

    fn do_something(&mut self, firm: usize) {
        let stage = self.stage.clone();
        let person = Accountant { stage: &stage, firm };
        match stage.below(21) {
            0..=6 => self.deliver_some(),
            7..=9 => {
                for _ in 0..stage.below(12) {
                    self.run_one();
                }
            }
            10..=13 => self.wait(Duration::from_secs(1 + stage.below(120) as u64)),
            14 if stage.chance(0.2) => self.wait(HOUR * (1 + stage.below(4) as u32)),
            14 | 15 => {
                self.trades[firm].follow_up(&stage);
            }
            16 | 17 => self.trades[firm].refund(&stage),
            18 | 19 => person.wander(),
            _ => {
                person.work_the_queue();
            }
        }
    }

    fn break_a_service(&self, firm: usize) {
        let stage = &self.stage;
        let books = &stage.sellers[firm].books;
        let outage = || Fault::any(Effect::Status(503)).times(1 + stage.below(30));
        stage.note("outages, spent quotas and expired credentials", firm);
        match stage.below(8) {
            0 => self.world.stripe.faults().add(outage()),
            1 => books.faults().add(outage()),
            2 => books.faults().add(Fault::writes(Effect::LoseReply).times(1 + stage.below(12))),
            3 => books.change_credentials(),
            4 => books.set_quota_exhausted(true),
            5 => books.expire_tokens(),
            6 => books.faults().add(Fault::on(Operation::Read, Effect::Status(404)).times(1 + stage.below(3))),
            _ => self.cure(firm),
        }
    }

    fn cure(&self, firm: usize) {
        self.stage.sellers[firm].books.set_quota_exhausted(false);
        // A lost reply or a rollback may have cost a token that works only once. The settings then bring a new one.
        self.stage.sellers[firm].books.expire_tokens();
        self.stage.save_rules(firm, Rules::workable(&self.stage));
    }

    fn deliver_some(&mut self) {
        self.collect_events();
        self.deliver(self.stage.below(self.post.len() + 1), self.stage.odds().dropped);
    }

    pub fn deliver_all(&mut self) {
        self.collect_events();
        self.deliver(self.post.len(), 0.0);
    }

    fn collect_events(&mut self) {
        for (firm, seller) in self.stage.sellers.iter().enumerate() {
            self.post.extend(seller.shop.take_events().into_iter().map(|event| (firm, event)));
        }
    }

    /// In any order. Some are lost, and some come again later.
    fn deliver(&mut self, count: usize, chance_of_loss: f64) {
        let stage = &self.stage;
        let app = &self.world.app;
        work::upkeep(app).unwrap();
        let mut repeats = Vec::new();
        for _ in 0..count {
            let (firm, event) = self.post.swap_remove(stage.below(self.post.len()));
            if stage.chance(chance_of_loss) {
                stage.note("events dropped", &event.id);
                continue;
            }
            let seller = &stage.sellers[firm];
            let endpoint = if firm == 0 { Endpoint::Connect } else { Endpoint::Company(&seller.slug) };
            let header = sign(&event.body, &seller.shop.webhook_secret(), stage.clock.now());
            let Admission::Genuine(incoming) = intake::admit(app, endpoint, &header, event.body.as_bytes()) else {
                assert!(self.has_wrong_clock(), "seed {}: a genuine event was not admitted", self.seed);
                repeats.push((firm, event));
                continue;
            };
            let is_new = app.store.read(|db| events::find(db, incoming.company_id, &event.id)).unwrap().is_none();
            app.store.write(|db| intake::file(db, &incoming, false)).unwrap();
            stage.note(if is_new { "events delivered" } else { "events repeated" }, &event.kind);
            if stage.chance(0.25) {
                repeats.push((firm, event));
            }
        }
        self.post.extend(repeats);
    }

    /// Runs a job of any ready lane, and then does what the dispatcher or systemd would about its end.
    fn run_one(&mut self) -> bool {
        let stage = &self.stage;
        let app = self.world.app.clone();
        let Some(job) = app.store.write(|db| queue::take_one(db, |lanes| stage.below(lanes))).unwrap() else {
            return false;
        };
        stage.note("jobs run", format_args!("{} {} of {}", job.kind, job.subject, job.lane.owner.0));
        stage.process.lock().running = Some(job.clone());
        stage.process.lock().may_be_finalising = false;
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
        self.check_subject(&job);
        true
    }

    pub fn wait(&mut self, time: Duration) {
        let end: Timestamp = self.world.clock.now() + time;
        for _ in 0..MAX_JOBS_IN_A_WAIT {
            if !self.run_one() {
                let wake = self.world.next_wake().filter(|wake| *wake <= end);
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

    /// Audits the sale that a job has just worked on.
    fn check_subject(&self, job: &Job) {
        if job.subject.is_empty() || job.lane.owner.0 == 0 {
            return;
        }
        let firm = job.lane.owner.0 as usize - 1;
        let sale = &audit::sale_of(&self.stage, firm, &job.subject);
        self.require(audit::decision_stands(&self.stage, firm, sale));
        self.require(audit::cancellations_are_real(&self.stage, firm, sale));
        self.require(audit::doubt_has_a_cause(&self.stage, firm, sale));
        self.require(audit::blames_the_right_service(&self.stage, firm, sale));
    }

    fn audit(&self) {
        for firm in 0..FIRMS {
            self.require(audit::nothing_is_missing(&self.stage, firm));
            let sales: Vec<String> = self.stage.truth(firm).sold.keys().cloned().collect();
            for id in &sales {
                self.require(audit::decision_stands(&self.stage, firm, id));
                self.require(audit::cancellations_are_real(&self.stage, firm, id));
            }
        }
    }

    fn require(&self, audited: anyhow::Result<()>) {
        if let Err(error) = audited {
            let causes: Vec<String> = error.chain().rev().map(ToString::to_string).collect();
            panic!("seed {}: {}", self.seed, causes.join(": "));
        }
    }

    /// Events that have not arrived by now never will.
    fn stop_faults(&mut self) {
        self.stage.trace("the faults stop");
        *self.stage.odds.lock() = Odds::default();
        self.end_scripted_faults();
        self.set_clock(SignedDuration::ZERO);
        for firm in 0..FIRMS {
            self.cure(firm);
            while self.trades[firm].follow_up(&self.stage) {}
        }
        self.wait(DAY + HOUR * 2);
    }

    fn clear_the_queue(&mut self) {
        for _ in 0..MAX_QUEUE_ROUNDS {
            let mut waiting = 0;
            for firm in 0..FIRMS {
                waiting += Accountant { stage: &self.stage, firm }.work_the_queue();
            }
            if waiting == 0 {
                return;
            }
            self.wait(MINUTE * 20);
            // An old draft is looked at only now and then.
            if (0..FIRMS).any(|firm| audit::has_unnoticed_draft(&self.stage, firm)) {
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
        rounding: dice.choice([Rounding::PerDocument, Rounding::TotalOnce, Rounding::PerLine]).unwrap(),
        missing: dice.choice([Missing::EmptyList, Missing::Null, Missing::Refused]).unwrap(),
        keeps_four_decimals: dice.bool(),
        stale_token_is_401: dice.bool(),
        lists_oldest_first: dice.bool(),
        receipt_can_overpay: dice.bool(),
        ..Quirks::default()
    }
}
