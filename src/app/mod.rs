//! What jobs, actions and handlers share: the database, the server's settings and the companies, ready to use.

mod adapter_cache;
mod company;
mod config;
mod directory;
mod error;
mod json;
mod outline;
mod proven_secrets;
mod recent;
mod settings;
mod stored;
mod timekeeper;
mod traffic;
mod unlinked;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

pub use company::{Company, RivalWatch};
pub use config::Config;
pub use directory::Directory;
pub use error::{ActionError, ActionResult, NotFound};
pub use json::parse_json;
pub use settings::{Platform, Settings, StripeSettings};
pub use timekeeper::{MAX_CLOCK_ERROR, Timekeeper};
pub use traffic::Traffic;
pub use unlinked::{Unlinked, UnlinkedListing};

use crate::clock::Clock;
use crate::net::{Http, Transport};
use crate::refusal::Refusal;
use crate::store::billing::events::IgnoredDelivery;
use crate::store::firm::server_settings;
use crate::store::{CompanyId, Db, Location, Store};
use crate::vault::random_bytes;
use crate::vies::Vies;

/// After a failure, VIES is left alone for this many times the retry wait.
const VIES_PAUSE_FACTOR: u32 = 12;

pub struct App {
    pub store: Store,
    pub config: Config,
    pub transport: Arc<dyn Transport>,
    pub time: Arc<Timekeeper>,
    pub vies: Vies,
    /// Tells this process's documents from those of a copy of the server.
    pub writer: u32,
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
        let vies_pause = config.retry_wait * VIES_PAUSE_FACTOR;
        let app = Self {
            vies: Vies::new(
                transport.clone(),
                store.clock().clone(),
                &config.vies_url,
                config.http_timeout,
                vies_pause,
            ),
            time: Arc::new(Timekeeper::new(store.clock().clone())),
            writer: u32::from_le_bytes(random_bytes()),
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

    /// Before this time a restored disk can have rolled the database back, and another server can have been issuing.
    pub fn started_at(&self) -> Timestamp {
        let started_at = self.time.started_at();
        self.directory.read().taken_over_at.map_or(started_at, |time| time.max(started_at))
    }

    /// Whether the clock has jumped since the last call. If so, forgets what was timed by it.
    pub fn notice_clock_jump(&self) -> bool {
        let has_jumped = self.time.notice_jump();
        if has_jumped {
            *self.rates_read_at.lock() = None;
            self.recent_sales.drop_expired(Timestamp::MAX);
        }
        has_jumped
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
