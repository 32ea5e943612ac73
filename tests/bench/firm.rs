//! A data folder with its companies, and the simulators that they are connected to.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use faturista::actions::credits::Consent;
use faturista::actions::{companies, credits};
use faturista::app::{App, Config};
use faturista::clock::Clock;
use faturista::job_kind::JobKind;
use faturista::sandbox::{self, Books, BuyerSpec, Event, InvoiceXpressSim, LineSpec, Sale, SaleSpec, Service, Shop};
use faturista::sandbox::{MoloniSim, StripeSim, TaxSpec, TocOnlineSim};
use faturista::store::Location;
use faturista::store::billing::{arrivals, refunds};
use faturista::work::{self};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use parking_lot::Mutex;
use rusqlite::Connection;
use serde_json::json;
use strum::IntoEnumIterator;
use tempfile::TempDir;

use crate::process::{Server, wait_until};

pub const ACTOR: &str = "ana@example.com";
pub const REQUESTS_PER_MINUTE: usize = 600;

#[derive(Clone, Copy, Debug)]
pub enum Provider {
    InvoiceXpress,
    TocOnline,
    Moloni,
}

/// On the same disk as the build, since `/tmp` may be in memory, where a sync costs nothing.
pub fn workplace() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// In UTC, as in the SQL that makes the large database.
pub fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

pub struct Client {
    pub slug: String,
    pub shop: Shop,
    pub books: Arc<dyn Books>,
    server: sandbox::Server,
}

pub struct Firm {
    pub clients: Vec<Client>,
    pub stripe: StripeSim,
    /// Beside the server under test, for setting things up and for looking.
    pub app: Arc<App>,
    pub database: Mutex<Connection>,
    pub location: Location,
    _servers: [sandbox::Server; 2],
    _folder: TempDir,
}

impl Client {
    pub fn webhook_path(&self) -> String {
        format!("/webhooks/stripe/{}", self.slug)
    }

    pub fn deliver<'a>(&self, server: &Server, events: impl IntoIterator<Item = &'a Event>) -> Result<()> {
        events.into_iter().try_for_each(|event| {
            let signature = sandbox::sign(&event.body, &self.shop.webhook_secret(), Timestamp::now());
            server.send("POST", &self.webhook_path(), &[("Stripe-Signature", &signature)], &event.body).map(drop)
        })
    }
}

impl Firm {
    pub fn new(companies: usize, provider: Provider) -> Result<Self> {
        Self::within(TempDir::new_in(workplace()?)?, companies, provider)
    }

    /// Connects the companies `c001` and on to new simulators, adding those that the folder lacks.
    pub fn within(folder: TempDir, companies: usize, provider: Provider) -> Result<Self> {
        let stripe = StripeSim::new(Clock::system());
        let client = |number| {
            let slug = format!("c{number:03}");
            let books: Arc<dyn Books> = match provider {
                Provider::InvoiceXpress => Arc::new(InvoiceXpressSim::new(Clock::system(), &slug)),
                Provider::Moloni => Arc::new(MoloniSim::new(Clock::system(), &slug)),
                Provider::TocOnline => Arc::new(TocOnlineSim::new(Clock::system(), &slug)),
            };
            // Its own, since its simulator may get the port that another company had when the folder was made.
            books.add_series(&slug, true);
            Ok(Client { shop: stripe.shop(&slug), server: sandbox::serve(books.clone())?, books, slug })
        };
        let clients: Vec<Client> = (1..=companies).map(client).collect::<Result<_>>()?;
        let stripe_server = sandbox::serve(stripe.clone())?;
        let vies_server = sandbox::serve(sandbox::ViesSim::new(Clock::system()))?;
        let config = Config {
            stripe_url: stripe_server.url().parse()?,
            vies_url: vies_server.url().parse()?,
            extra_provider_hosts: clients.iter().map(|client| client.server.host()).collect(),
            ..Config::default()
        };
        let location = Location::within(folder.path());
        let app = App::open(&location, config)?;
        let database = Mutex::new(Connection::open(location.database())?);
        let firm =
            Self { clients, stripe, app, database, location, _servers: [stripe_server, vies_server], _folder: folder };
        firm.connect(None)?;
        Ok(firm)
    }

    /// Saves every company's settings, with a limit on its provider calls or without.
    pub fn connect(&self, requests_per_minute: Option<usize>) -> Result<()> {
        for Client { slug, shop, books, server } in &self.clients {
            let rule = |rate| json!({"rate": rate, "country": "PT", "provider_tax": books.tax_id(rate, "PT")});
            let mut provider = books.settings(&server.url());
            if let Some(limit) = requests_per_minute {
                provider["requests_per_minute"] = json!(limit);
            }
            let settings = json!({
                "slug": slug, "name": format!("Exemplo {slug}, Lda"), "active": true, "reviewer": ACTOR,
                "start_date": today() - 11.years(), "stripe": shop.settings(), "provider": provider,
                "document": {"type": "FR", "finalize": true}, "series": [{"name": slug}],
                "taxes": [rule("23"), rule("6")],
            });
            companies::apply(&self.app, ACTOR, settings).expect("the settings are valid");
        }
        work::prepare(&self.app)?;
        // The simulators know nothing of the stored sales, so a sweep would report every one of them.
        for kind in JobKind::iter().filter(|kind| kind.period().is_some()) {
            let put_off = "UPDATE jobs SET state = 'waiting', run_at = (unixepoch() + 86400) * 1000 WHERE kind = ?1";
            self.database.lock().execute(put_off, [kind.to_string()])?;
        }
        Ok(())
    }

    pub fn set_latency(&self, latency: Duration) {
        self.stripe.faults().set_latency(latency);
        self.clients.iter().for_each(|client| client.books.faults().set_latency(latency));
    }

    /// With the default settings, but for the wait after a start, which would only put every section off by a minute.
    pub fn faturista(&self) -> Command {
        let config = &self.app.config;
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.env_clear().env("FATURISTA_DATA_DIR", &self.location.data_dir);
        command.env("FATURISTA_STRIPE_URL", config.stripe_url.as_str());
        command.env("FATURISTA_VIES_URL", config.vies_url.as_str());
        command.env("FATURISTA_EXTRA_PROVIDER_HOSTS", config.extra_provider_hosts.join(","));
        command.env("FATURISTA_RECOVERY_WAIT", "1ms");
        command
    }

    pub fn serve(&self) -> Result<Server> {
        let mut command = self.faturista();
        command.stderr(File::create(workplace()?.join("server.log"))?);
        Server::start(command, None)
    }

    pub fn count(&self, query: &str) -> Result<usize> {
        Ok(self.database.lock().prepare_cached(query)?.query_row([], |row| row.get::<_, u32>(0))? as usize)
    }

    /// Until the events of a burst have all become jobs.
    pub fn await_filing(&self) -> Result<()> {
        let is_filed = || Ok(!self.app.store.read(arrivals::any)?);
        wait_until(Duration::from_secs(300), Duration::from_millis(10), is_filed).context("the events were not filed")
    }

    /// Until no job is due or running.
    pub fn settle(&self) -> Result<()> {
        self.await_filing()?;
        let is_quiet = || Ok(self.count("SELECT count(*) FROM jobs WHERE state IN ('due', 'running')")? == 0);
        wait_until(Duration::from_secs(60), Duration::from_millis(1), is_quiet).context("the jobs did not end")
    }

    /// Has the first company make a sale with a credited refund, one in review for each of three causes, and a
    /// subscription, in that order.
    pub fn trade(&self, server: &Server) -> Result<[Sale; 5]> {
        let (client, line) = (&self.clients[0], || LineSpec::new("Caneca de grés", 1500));
        let process = |sale: Sale| client.deliver(server, &sale.events).and_then(|()| self.settle()).map(|()| sale);
        let sell = |spec: SaleSpec| process(client.shop.invoice(&spec));
        let sales = [
            sell(SaleSpec::of([line(), LineSpec::new("Livro", 2200).tax(TaxSpec::new("6", "PT"))]))?,
            sell(SaleSpec::of([line().tax(TaxSpec::new("21", "ES"))]))?,
            sell(SaleSpec::of([line().untaxed()]))?,
            sell(SaleSpec::new().buyer(BuyerSpec::new("Vasco Engano").custom_field("nif", "123456780")))?,
            process(client.shop.subscribe_through_checkout(&SaleSpec::new().client_reference_id("conta-1")))?,
        ];
        let refund = client.shop.refund(&sales[0], 1000);
        client.deliver(server, &refund.events)?;
        self.settle()?;
        let company = self.app.company_by_slug(&client.slug).expect("the company exists").id;
        let refund =
            self.app.store.read(|db| refunds::find(db, company, &refund.id))?.context("the refund is known")?;
        credits::approve(
            &self.app,
            ACTOR,
            refund.id,
            None,
            &Consent { reason: "Devolução".to_owned(), ..Consent::default() },
        )
        .expect("the change is allowed");
        self.settle().map(|()| sales)
    }
}
