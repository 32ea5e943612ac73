//! What jobs, actions and handlers share: the database, the server's settings and the companies, ready to use.

mod company;
mod config;
mod directory;
mod error;
mod json;
mod proven_secrets;
mod recent;
mod settings;
mod stored;
mod traffic;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

pub use company::Company;
pub use config::Config;
pub use directory::Directory;
pub use error::{ActionError, ActionResult, NotFound};
pub use json::parse_json;
pub use settings::{Platform, Settings, StripeSettings};
pub use traffic::Traffic;

use crate::clock::Clock;
use crate::net::{Http, Transport};
use crate::refusal::Refusal;
use crate::store::billing::events::IgnoredDelivery;
use crate::store::firm::server_settings;
use crate::store::{CompanyId, Db, Location, Store};

pub struct App {
    pub store: Store,
    pub config: Config,
    pub transport: Arc<dyn Transport>,
    /// A restored disk can have rolled the database back at any time before this one.
    pub started_at: Timestamp,
    pub recent_sales: recent::RecentSales,
    /// When the ECB's file was last read.
    pub rates_read_at: Mutex<Option<Timestamp>>,
    /// From which day the ECB's history has been read.
    pub rate_history_from: Mutex<Option<jiff::civil::Date>>,
    pub proven_secrets: proven_secrets::ProvenSecrets,
    /// Counted here and saved in batches, so that a stranger's requests cannot force a sync each.
    pub ignored_deliveries: Mutex<HashMap<(CompanyId, IgnoredDelivery), i64>>,
    directory: RwLock<Arc<Directory>>,
}

impl App {
    pub fn open(location: &Location, config: Config) -> Result<Arc<Self>> {
        let transport = Arc::new(Http::new(config.http_timeout));
        Self::new(Store::open(location, Clock::system())?, config, transport)
    }

    pub fn new(store: Store, config: Config, transport: Arc<dyn Transport>) -> Result<Arc<Self>> {
        let app = Self {
            started_at: store.clock().now(),
            store,
            config: config.with_implied(),
            transport,
            recent_sales: recent::RecentSales::default(),
            rates_read_at: Mutex::default(),
            rate_history_from: Mutex::default(),
            proven_secrets: proven_secrets::ProvenSecrets::default(),
            ignored_deliveries: Mutex::default(),
            directory: RwLock::default(),
        };
        app.refresh()?;
        Ok(Arc::new(app))
    }

    pub fn now(&self) -> Timestamp {
        self.store.clock().now()
    }

    /// `Store::read` for a query that can be refused.
    pub fn try_read<T>(&self, query: impl FnOnce(&Db) -> ActionResult<T>) -> ActionResult<T> {
        self.store.read(|db| Ok(query(db)))?
    }

    /// `Store::write` for a change that can be refused. Any error rolls the whole change back.
    pub fn try_write<T>(&self, change: impl FnOnce(&Db) -> ActionResult<T>) -> ActionResult<T> {
        let mut change_error = None;
        let written = self.store.write(|db| match change(db) {
            Ok(value) => Ok(value),
            Err(error) => {
                change_error = Some(error);
                Err(anyhow!("the change is rolled back"))
            }
        });
        match change_error {
            Some(error) => Err(error),
            None => Ok(written?),
        }
    }

    /// From memory: at most a moment behind another process's change.
    pub fn directory(&self) -> Arc<Directory> {
        self.directory.read().clone()
    }

    /// The directory, brought up to date.
    pub fn refresh(&self) -> Result<Arc<Directory>> {
        let known = self.directory();
        let fresh = self.store.read(|db| {
            if server_settings::revision(db)? == known.revision {
                return Ok(None);
            }
            Directory::load(db, self, &known).map(Some)
        })?;
        let Some(fresh) = fresh else { return Ok(known) };
        let mut directory = self.directory.write();
        if fresh.revision > directory.revision {
            *directory = Arc::new(fresh);
        }
        Ok(directory.clone())
    }

    pub fn company(&self, id: CompanyId) -> Result<Arc<Company>> {
        self.refresh()?.by_id(id).cloned().context("no such company")
    }

    pub fn company_by_slug(&self, slug: &str) -> ActionResult<Arc<Company>> {
        let directory = self.refresh()?;
        let wanted = slug.trim().to_lowercase();
        if let Some(company) = directory.unreadable_by_slug(&wanted) {
            return Err(Refusal::SettingsUnreadable { slug: wanted, cause: company.cause.clone() }.into());
        }
        let company = directory.by_slug(&wanted).cloned();
        Ok(company.ok_or_else(|| Refusal::CompanyUnknown { slug: slug.trim().to_owned() })?)
    }
}
