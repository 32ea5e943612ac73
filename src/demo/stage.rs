//! Everything around the product in the demo: its folder, the simulators, and Stripe's deliveries.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use parking_lot::Mutex;
use tempfile::TempDir;

use super::cast::{ESCOLA, LIVRARIA, NUVEM, OFICINA, Profile};
use super::seller::{Account, Scene, Seller};
use crate::app::{ActionResult, App, Company, Config};
use crate::clock::Clock;
use crate::net::{Http, Request, Service, Transport};
use crate::sandbox::{self, Ecb, Event, StripeSim};
use crate::store::{Location, Store};
use crate::vault::random_token;
use crate::work;

pub const SETTLE_WAIT: Duration = Duration::from_secs(1);

pub struct Stage {
    pub app: Arc<App>,
    /// The last is the newcomer, which the product does not know until a visitor sets it up.
    pub sellers: Vec<Seller>,
    pub entry_token: String,
    /// What visitors made happen: when, to which seller, and the sale concerned.
    pub played: Mutex<Vec<(Timestamp, &'static str, Scene, String)>>,
    /// The sellers whose provider is down.
    pub outages: Mutex<Vec<&'static str>>,
    http: Arc<Http>,
    _servers: [sandbox::Server; 2],
    _folder: TempDir,
}

impl Stage {
    /// Its clock stands at `start`. No setting comes from the environment.
    pub fn new(address: SocketAddr, start: Timestamp, empty: bool) -> Result<Self> {
        let clock = Clock::manual(start);
        let stripe = StripeSim::new(clock.clone());
        let seller = |profile: &'static Profile, providers: &[bool]| {
            let accounts = providers.iter().map(|&toconline| Account::open(&clock, profile.slug, toconline));
            Ok(Seller::new(profile, &stripe, accounts.collect::<Result<_>>()?))
        };
        let clients = [&OFICINA, &NUVEM, &ESCOLA].into_iter().filter(|_| !empty);
        let clients = clients.map(|profile| seller(profile, &[profile.uses_toconline]));
        let sellers: Vec<Seller> = clients.chain([seller(&LIVRARIA, &[false, true])]).collect::<Result<_>>()?;

        let servers = [sandbox::serve(stripe.clone())?, sandbox::serve(Ecb::new(clock.clone()))?];
        let accounts = sellers.iter().flat_map(|seller| &seller.accounts);
        let config = Config {
            listen: address.to_string(),
            stripe_url: servers[0].url().parse()?,
            stripe_connect_url: servers[0].url().parse()?,
            ecb_url: servers[1].url().parse()?,
            extra_provider_hosts: accounts.map(|account| account.server.host()).collect(),
            settle_wait: SETTLE_WAIT,
            retry_wait: Duration::from_millis(500),
            recovery_wait: Duration::from_millis(500),
            ..Config::default()
        };
        let folder = TempDir::with_prefix("faturista-demo-").context("cannot create a temporary folder")?;
        let http = Arc::new(Http::new(config.http_timeout));
        let app = App::new(Store::open(&Location::within(folder.path()), clock)?, config, http.clone())?;
        work::prepare(&app)?;
        let (entry_token, played, outages) = (random_token(), Mutex::default(), Mutex::default());
        Ok(Self { app, sellers, entry_token, played, outages, http, _servers: servers, _folder: folder })
    }

    pub fn seller(&self, slug: &str) -> Option<&Seller> {
        self.sellers.iter().find(|seller| seller.profile.slug == slug)
    }

    pub fn newcomer(&self) -> &Seller {
        self.sellers.last().expect("there is always a newcomer")
    }

    /// The company that has the seller's Stripe key, whatever a visitor called it.
    pub fn company(&self, seller: &Seller) -> Option<Arc<Company>> {
        let key = seller.shop.api_key();
        self.app.directory().companies.iter().find(|company| company.settings.stripe.api_key.expose() == key).cloned()
    }

    pub fn signature(&self, seller: &Seller, event: &Event) -> String {
        sandbox::sign(&event.body, &seller.shop.webhook_secret(), self.app.now())
    }

    /// Posts signed events to the server, as Stripe would. An account with no endpoint yet sends none.
    pub fn deliver<'a>(&self, seller: &Seller, events: impl IntoIterator<Item = &'a Event>) -> ActionResult<()> {
        let company = self.company(seller).filter(|company| !company.settings.stripe.webhook_secrets.is_empty());
        let Some(company) = company else { return Ok(()) };
        let url = self.app.config.link(&format!("/webhooks/stripe/{}", company.settings.slug));
        for event in events {
            let request = Request::new(Service::Stripe, "POST", url.parse()?)
                .header("Stripe-Signature", self.signature(seller, event))
                .body("application/json", event.body.as_str());
            let status = self.http.send(request)?.status;
            if status != 200 {
                return Err(anyhow!("the webhook answered {status} to {}", event.kind).into());
            }
        }
        Ok(())
    }
}
