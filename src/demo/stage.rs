//! Everything around the product in the demo: the simulators and Stripe's deliveries.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use parking_lot::Mutex;

use super::cast::{CONSULTORA, ESCOLA, LIVRARIA, NUVEM, OFICINA, ProviderKind, TREINO};
use super::seller::{Account, Scene, Seller};
use crate::app::{ActionResult, App, Company, Config};
use crate::clock::Clock;
use crate::net::{Http, Request, Service, Transport};
use crate::sandbox::{self, Ecb, Event, StripeSim, ViesSim};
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
    _servers: [sandbox::Server; 3],
}

impl Stage {
    /// Its clock stands at `start`. No setting comes from the environment.
    pub fn new(folder: &Path, address: SocketAddr, start: Timestamp, empty: bool) -> Result<Self> {
        let clock = Clock::manual(start);
        let stripe = StripeSim::new(clock.clone());
        let mut sellers = Vec::new();
        if !empty {
            for profile in [&OFICINA, &NUVEM, &ESCOLA, &TREINO, &CONSULTORA] {
                let account = Account::open(&clock, profile.slug, profile.provider)?;
                sellers.push(Seller::new(profile, &stripe, vec![account]));
            }
        }
        let newcomer_accounts = vec![
            Account::open(&clock, LIVRARIA.slug, ProviderKind::InvoiceXpress)?,
            Account::open(&clock, LIVRARIA.slug, ProviderKind::TocOnline)?,
            Account::open(&clock, LIVRARIA.slug, ProviderKind::Moloni)?,
        ];
        sellers.push(Seller::new(&LIVRARIA, &stripe, newcomer_accounts));

        let stripe_server = sandbox::serve(stripe.clone())?;
        let ecb_server = sandbox::serve(Ecb::new(clock.clone()))?;
        let vies_server = sandbox::serve(ViesSim::new(clock.clone()))?;
        let accounts = sellers.iter().flat_map(|seller| &seller.accounts);
        let config = Config {
            listen: address.to_string(),
            stripe_url: stripe_server.url().parse()?,
            stripe_connect_url: stripe_server.url().parse()?,
            ecb_url: ecb_server.url().parse()?,
            vies_url: vies_server.url().parse()?,
            extra_provider_hosts: accounts.map(|account| account.server.host()).collect(),
            settle_wait: SETTLE_WAIT,
            retry_wait: Duration::from_millis(500),
            recovery_wait: Duration::from_millis(500),
            ..Config::default()
        };
        let http = Arc::new(Http::new(config.http_timeout));
        let app = App::new(Store::open(&Location::within(folder), clock)?, config, http.clone())?;
        work::prepare(&app)?;
        Ok(Self {
            app,
            sellers,
            entry_token: random_token(),
            played: Mutex::default(),
            outages: Mutex::default(),
            http,
            _servers: [stripe_server, ecb_server, vies_server],
        })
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
        let Some(company) = self.company(seller) else { return Ok(()) };
        if company.settings.stripe.webhook_secrets.is_empty() {
            return Ok(());
        }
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
