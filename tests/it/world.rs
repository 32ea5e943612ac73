//! The whole product on a manual clock, between simulators: the fixture that the integration tests share.
//!
//! ```ignore
//! let world = World::new();
//! let oficina = world.invoicexpress("oficina");
//! let sale = oficina.shop.invoice(&SaleSpec::new());
//! world.process(&oficina, &sale.events);
//! assert_eq!(world.sale(&oficina, &sale.id).status(), SaleStatus::Issued);
//! ```

mod http;
mod jobs;
mod records;
mod seller;

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use faturista::actions::companies;
use faturista::actions::report::SaleReport;
use faturista::app::{ActionError, ActionResult};
use faturista::app::{App, Company, Config};
use faturista::clock::Clock;
use faturista::fiscal::ReasonCode;
use faturista::refusal::StorageError;
use faturista::sandbox::{Ecb, Event, HeldDocument, Quirks, StripeSim, ViesSim, sign};
use faturista::store::billing::sales::{self, SaleRow};
use faturista::store::firm::selftests::{self, Selftest};
use faturista::store::review::findings::{self, FindingKind};
use faturista::store::review::problems::{self, ProblemCode};
use faturista::store::{Db, Location, Store};
use faturista::web::{Server, State};
use faturista::work;
use serde_json::Value;
use tempfile::TempDir;

pub use self::http::{Answer, request};
pub use self::seller::{Provider, Seller};
use crate::bridge::Bridge;

/// A Wednesday morning.
pub const START: &str = "2027-03-10T10:00:00Z";
pub const ACTOR: &str = "ana@example.com";
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);
/// Covers the settle wait, the recovery wait and eight attempts, and stops short of the hourly jobs.
const SETTLE_HORIZON: Duration = Duration::from_secs(20 * 60);
const MAX_RUNS_IN_AN_INSTANT: usize = 200_000;

pub struct World {
    /// The true time.
    pub clock: Clock,
    /// The product's, which a test can set wrong.
    pub server_clock: Clock,
    pub stripe: StripeSim,
    pub ecb: Ecb,
    pub vies: ViesSim,
    pub bridge: Arc<Bridge>,
    server: OnceLock<Server>,
    /// Another one after each restart.
    pub app: Arc<App>,
    pub location: Location,
    _folder: TempDir,
}

/// A copy of the data folder.
pub struct Snapshot(TempDir);

/// Starting and stopping.
impl World {
    pub fn new() -> Self {
        Self::with(START, Config::default())
    }

    pub fn with(start: &str, config: Config) -> Self {
        let (clock, bridge) = (Clock::manual(start.parse().unwrap()), Arc::new(Bridge::default()));
        let (stripe, ecb) = (StripeSim::new(clock.clone()), Ecb::new(clock.clone()));
        bridge.route(config.stripe_url.as_str(), stripe.clone());
        bridge.route(config.stripe_connect_url.as_str(), stripe.clone());
        bridge.route(config.ecb_url.as_str(), ecb.clone());
        let vies = ViesSim::new(clock.clone());
        bridge.route(config.vies_url.as_str(), vies.clone());
        Self::around(temporary_folder(), clock, stripe, ecb, vies, bridge, config)
    }

    /// A second server on a copy of the data folder, between the same simulators.
    pub fn clone_server(&self) -> Self {
        let Snapshot(folder) = self.snapshot();
        let Self { clock, stripe, ecb, vies, bridge, app, .. } = self;
        Self::around(
            folder,
            clock.clone(),
            stripe.clone(),
            ecb.clone(),
            vies.clone(),
            bridge.clone(),
            app.config.clone(),
        )
    }

    fn around(
        folder: TempDir,
        clock: Clock,
        stripe: StripeSim,
        ecb: Ecb,
        vies: ViesSim,
        bridge: Arc<Bridge>,
        config: Config,
    ) -> Self {
        let location = Location::within(folder.path());
        let server_clock = clock.settable();
        let app = open(&location, &server_clock, config, &bridge);
        Self { clock, server_clock, stripe, ecb, vies, bridge, server: OnceLock::new(), app, location, _folder: folder }
    }

    /// As after `kill -9`: only what was committed is left.
    pub fn restart(&mut self) {
        self.roll_back(&self.snapshot());
    }

    pub fn snapshot(&self) -> Snapshot {
        let copy = temporary_folder();
        copy_files(&self.location.data_dir, copy.path());
        Snapshot(copy)
    }

    /// Restarts on the data folder as it was, like a VPS restored from its image.
    pub fn roll_back(&mut self, snapshot: &Snapshot) {
        self.start_from(snapshot, |_| ());
    }

    /// Kills the server, does something to its data folder, and starts it again.
    pub fn while_stopped<T>(&mut self, act: impl FnOnce(&Location) -> T) -> T {
        self.start_from(&self.snapshot(), act)
    }

    fn start_from<T>(&mut self, snapshot: &Snapshot, act: impl FnOnce(&Location) -> T) -> T {
        self.server.take();
        // In a new folder, since a test may still hold the old database open.
        let folder = temporary_folder();
        copy_files(snapshot.0.path(), folder.path());
        self.location = Location::within(folder.path());
        let outcome = act(&self.location);
        self.app = open(&self.location, &self.server_clock, self.app.config.clone(), &self.bridge);
        self._folder = folder;
        outcome
    }
}

/// Companies.
impl World {
    /// An active company that issues final FRs in InvoiceXpress. `Seller::settings` has the rest.
    pub fn invoicexpress(&self, slug: &str) -> Seller {
        self.seller(slug, Provider::InvoiceXpress, Value::Null)
    }

    pub fn toconline(&self, slug: &str) -> Seller {
        self.seller(slug, Provider::TocOnline, Value::Null)
    }

    /// `changes` are as in `apply`.
    pub fn seller(&self, slug: &str, provider: Provider, changes: Value) -> Seller {
        self.add(Seller::new(self, slug, provider, self.stripe.shop(slug)), changes)
    }

    /// Saves a company, and gets its first periodic jobs out of the way.
    pub fn add(&self, seller: Seller, changes: Value) -> Seller {
        self.apply(&seller, changes).unwrap();
        self.run_due();
        seller
    }

    /// Saves the usual settings with `changes` merged in. An object is merged key by key; anything else replaces.
    pub fn apply(&self, seller: &Seller, changes: Value) -> ActionResult<Arc<Company>> {
        let company = companies::apply(&self.app, ACTOR, seller.settings(changes))?.company;
        self.assume_selftest_passed(&company);
        self.explain_missing_vat_profile(&company);
        Ok(company)
    }

    /// The usual settings have no VAT profile, so that a test may use any tax. This takes its reminder off the queue.
    fn explain_missing_vat_profile(&self, company: &Company) {
        let explain = |db: &Db| match findings::find(db, company.id, FindingKind::VatProfileMissing, "")? {
            Some(reminder) => findings::explain(db, reminder.id, ACTOR, "Not needed in this test"),
            None => Ok(()),
        };
        self.app.store.write(explain).unwrap();
    }

    /// Records a pass without making its drafts, so that the company has no reminder and may turn finalising on.
    pub fn assume_selftest_passed(&self, company: &Company) {
        let Some(account) = company.settings.provider_account() else { return };
        let passed = Selftest { step: None, ..Selftest::new(account, self.clock.now(), ACTOR) };
        let record = |db: &Db| {
            selftests::save(db, company.id, &passed)?;
            work::selftest::remind(db, company.id, &company.settings)
        };
        self.app.store.write(record).unwrap();
    }

    pub fn company(&self, seller: &Seller) -> Arc<Company> {
        self.app.company_by_slug(&seller.slug).unwrap()
    }
}

/// HTTP.
impl World {
    /// The address of a path on the real server, which starts when first needed.
    pub fn url(&self, path: &str) -> String {
        let start = || {
            let state = State::new(self.app.clone(), None).unwrap();
            Server::start(state, TcpListener::bind("127.0.0.1:0").unwrap(), false).unwrap()
        };
        format!("http://{}{path}", self.server.get_or_init(start).address)
    }

    pub fn get(&self, path: &str) -> Answer {
        request("GET", &self.url(path), &[], b"")
    }

    /// Signs the body as Stripe would now, posts it to the company's endpoint, and gives the status.
    pub fn post_event(&self, seller: &Seller, body: &[u8]) -> u16 {
        let signature = sign(body, &seller.shop.webhook_secret(), self.clock.now());
        request("POST", &self.url(&seller.webhook_path()), &[("stripe-signature", &signature)], body).status
    }

    #[track_caller]
    pub fn deliver<'a>(&self, seller: &Seller, events: impl IntoIterator<Item = &'a Event>) {
        for event in events {
            assert_eq!(self.post_event(seller, event.body.as_bytes()), 200, "{}", event.kind);
        }
    }

    /// Delivers, and settles.
    #[track_caller]
    pub fn process<'a>(&self, seller: &Seller, events: impl IntoIterator<Item = &'a Event>) {
        self.deliver(seller, events);
        self.settle();
    }
}

/// What the product knows.
impl World {
    #[track_caller]
    pub fn read<T>(&self, query: impl FnOnce(&Db) -> anyhow::Result<T>) -> T {
        self.app.store.read(query).unwrap()
    }

    /// Oldest first.
    pub fn sales(&self, seller: &Seller) -> Vec<SaleRow> {
        let (company, mut all) = (self.company(seller).id, Vec::new());
        self.read(|db| {
            sales::each_of_company(db, company, |sale| {
                all.push(sale);
                Ok(())
            })
        });
        all
    }

    #[track_caller]
    pub fn sale(&self, seller: &Seller, id: &str) -> SaleRow {
        let company = self.company(seller).id;
        self.read(|db| sales::find(db, company, id)).expect("the sale is known")
    }

    #[track_caller]
    pub fn report(&self, seller: &Seller, id: &str) -> SaleReport {
        let sale = self.sale(seller, id);
        self.read(|db| SaleReport::of(db, sale))
    }

    #[track_caller]
    pub fn reasons(&self, seller: &Seller, id: &str) -> Vec<ReasonCode> {
        self.report(seller, id).reasons
    }

    pub fn server_findings(&self) -> Vec<FindingKind> {
        let open = self.read(|db| findings::unexplained(db, faturista::store::SERVER));
        open.iter().map(|finding| finding.kind).collect()
    }

    /// Whether the database's files have this text anywhere in their bytes.
    pub fn holds_in_the_clear(&self, text: &str) -> bool {
        let paths = fs::read_dir(&self.location.data_dir).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.is_file()).any(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text))
    }

    pub fn problems(&self, seller: &Seller) -> Vec<ProblemCode> {
        let company = self.company(seller).id;
        self.read(|db| problems::of_company(db, company))
    }
}

/// Runs a test in a new world on InvoiceXpress and on TOConline, with `changes` to the usual settings.
pub fn on_both_providers(changes: Value, test: impl Fn(&mut World, &Seller)) {
    with_quirks(&[Provider::InvoiceXpress, Provider::TocOnline], &Quirks::default(), &changes, &test);
}

/// The same on every provider, and on both sides of what is unconfirmed about them.
///
/// Moloni's access outlasts rollbacks and leaps of the clock here. `moloni::access` tests its loss.
pub fn on_every_side(changes: Value, test: impl Fn(&mut World, &Seller)) {
    let providers = [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni];
    for quirks in [Quirks::default(), Quirks::contrary()] {
        with_quirks(&providers, &Quirks { refresh_tokens_last: true, ..quirks }, &changes, &test);
    }
}

fn with_quirks(providers: &[Provider], quirks: &Quirks, changes: &Value, test: &dyn Fn(&mut World, &Seller)) {
    for &provider in providers {
        // Shown only when the test fails.
        println!("{provider:?}, search lag {:?}", quirks.search_lag);
        let mut world = World::new();
        let seller = Seller::new(&world, "oficina", provider, world.stripe.shop("oficina"));
        seller.books.set_quirks(quirks.clone());
        let seller = world.add(seller, changes.clone());
        test(&mut world, &seller);
    }
}

/// The code with which an action was refused.
#[track_caller]
pub fn refusal<T>(result: Result<T, impl Into<ActionError>>) -> String {
    match result.err().expect("a refusal").into() {
        ActionError::Refused(refusal) => refusal.code().to_string(),
        ActionError::Internal(error) => error.downcast::<StorageError>().unwrap().code().to_string(),
        other => panic!("not a refusal: {other}"),
    }
}

/// A document's notes, without the writer's mark that ends them.
#[track_caller]
pub fn notes(document: &HeldDocument) -> &str {
    document.notes.rsplit_once("(ref. interna F").expect("a mark").0.trim_end()
}

pub fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

fn open(location: &Location, clock: &Clock, config: Config, bridge: &Arc<Bridge>) -> Arc<App> {
    let app = App::new(Store::open(location, clock.clone()).unwrap(), config, bridge.clone()).unwrap();
    work::prepare(&app).unwrap();
    app
}

/// In memory where the system allows, since every commit is synced.
pub fn temporary_folder() -> TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

fn copy_files(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
    }
}
