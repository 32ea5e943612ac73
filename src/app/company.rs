//! A company ready for work: its settings, and its own clients for Stripe and the provider.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use parking_lot::Mutex;

use super::adapter_cache::StoredAdapterCache;
use super::{ActionResult, App, Platform, Settings, Traffic, UnlinkedListing};
use crate::clock::Clock;
use crate::fiscal::matching::Fingerprint;
use crate::fiscal::scope::FormerScope;
use crate::fiscal::vat_proof::VatNumber;
use crate::fiscal::{Catalog, DocumentKind, Party, Policy, Reason, StatedTax, buyer, summary, tax_id, tax_rules};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Connection, Provider, ProviderDeps, RateLimiter};
use crate::refusal::Refusal;
use crate::store::CompanyId;
use crate::store::firm::companies::CompanyRow;
use crate::stripe::Stripe;
use crate::vault::Secret;
use crate::vault::{Hash, HashKey};

const CATALOG_LIFETIME: Duration = Duration::from_secs(3600);

pub struct Company {
    pub id: CompanyId,
    pub revision: i64,
    pub settings: Settings,
    /// It does no work, and its settings cannot be changed.
    pub is_archived: bool,
    /// What its earlier settings left to something else.
    pub former_scopes: Vec<FormerScope>,
    pub stripe: Stripe,
    /// Live or test mode; unknown while there is no key.
    pub live: Option<bool>,
    pub rate_limiter: Arc<RateLimiter>,
    pub traffic: Arc<Traffic>,
    /// The APIs have confirmed, under these settings, that no other company has the same accounts.
    pub accounts_checked: AtomicBool,
    /// When its Stripe key was last tried, no permission was missing.
    pub has_permissions: Arc<AtomicBool>,
    /// Held while its webhook endpoint is being created.
    pub creating_endpoint: Arc<Mutex<()>>,
    pub rival_watch: Mutex<RivalWatch>,
    pub unlinked: Mutex<Option<UnlinkedListing>>,
    /// The key that `stripe` uses. Under Connect it is the platform's, and changes without the company's revision.
    stripe_key: Secret,
    provider: Option<Arc<dyn Provider>>,
    catalog: Mutex<Option<(Timestamp, Arc<Catalog>)>>,
    hash_key: HashKey,
    clock: Clock,
}

/// The current run of documents that no webhook asked for. See `work::issuing::rivals`.
#[derive(Clone, Default)]
pub struct RivalWatch {
    /// By the steady clock.
    pub last_document_at: Option<Timestamp>,
    /// The documents of the run that were searched for before they were finalised.
    pub checked: Vec<(DocumentKind, String)>,
}

impl Company {
    pub(super) fn load(
        app: &App,
        row: CompanyRow,
        platform: Option<&Platform>,
        earlier: Option<&Arc<Self>>,
    ) -> Result<Self, Refusal> {
        let settings = Settings::parse(row.settings, &row.secrets)?;
        let clock = app.store.clock().clone();
        let traffic = match earlier {
            Some(earlier) => earlier.traffic.clone(),
            None => Arc::new(Traffic::new(app.transport.clone(), app.time.clone(), app.store.clone(), row.id)),
        };
        let account = settings.provider_account().unwrap_or_default();
        let cache = Arc::new(StoredAdapterCache {
            store: app.store.clone(),
            company: row.id,
            account: account.clone(),
            key: row.hash_key.clone(),
        });
        let rate_limiter = match earlier {
            Some(earlier) if has_same_pace(&earlier.settings, &settings) => earlier.rate_limiter.clone(),
            _ => Arc::new(RateLimiter::new(max_pace(&settings), clock.steady()).remembering(cache.clone(), &account)),
        };
        let deps = ProviderDeps {
            transport: traffic.clone(),
            cache,
            rate_limiter: rate_limiter.clone(),
            clock: clock.clone(),
            extra_hosts: app.config.extra_provider_hosts.clone(),
        };
        // A second adapter for the same account could renew its token at the same time as the first.
        let provider = match earlier {
            Some(earlier) if earlier.settings.provider == settings.provider => earlier.provider.clone(),
            _ => settings.provider.as_ref().map(|connection| connection.open(deps).into()),
        };
        let stripe_key = settings.stripe.access(platform).key;
        let has_permissions = match earlier {
            Some(earlier) if earlier.stripe_key == stripe_key => earlier.has_permissions.clone(),
            _ => Arc::default(),
        };
        let stripe = Stripe::new(
            traffic.clone(),
            app.config.stripe_url.clone(),
            settings.stripe.access(platform),
            clock.clone(),
        );
        Ok(Self {
            id: row.id,
            revision: row.revision,
            live: stripe.live(),
            stripe,
            stripe_key,
            provider,
            is_archived: row.is_archived,
            has_permissions,
            former_scopes: row.former_scopes,
            settings,
            rate_limiter,
            traffic,
            accounts_checked: AtomicBool::new(false),
            creating_endpoint: earlier.map(|earlier| earlier.creating_endpoint.clone()).unwrap_or_default(),
            rival_watch: Mutex::default(),
            unlinked: Mutex::default(),
            catalog: Mutex::default(),
            hash_key: row.hash_key,
            clock,
        })
    }

    /// The company as it would be under other settings, which are not saved. For trying credentials.
    pub fn trying(&self, app: &App, settings: Settings) -> ActionResult<Self> {
        self.refuse_if_archived()?;
        let directory = app.refresh()?;
        let settings = Settings { active: false, ..settings };
        settings.check(directory.platform.as_ref(), &app.config.extra_provider_hosts)?;
        let (settings, secrets) = settings.split();
        let row = CompanyRow {
            id: self.id,
            revision: self.revision,
            settings,
            secrets,
            hash_key: self.hash_key.clone(),
            is_archived: false,
            former_scopes: Vec::new(),
        };
        Ok(Self::load(app, row, directory.platform.as_ref(), None)?)
    }

    pub fn refuse_if_archived(&self) -> Result<(), Refusal> {
        if self.is_archived {
            return Err(Refusal::CompanyArchived);
        }
        Ok(())
    }

    pub(super) fn is_current(&self, revision: i64, platform: Option<&Platform>) -> bool {
        self.revision == revision && self.stripe_key.expose() == self.settings.stripe.access(platform).key.expose()
    }

    /// Whether an exclusion that it once had is gone.
    pub fn has_removed_an_exclusion(&self) -> bool {
        let mut former = self.former_scopes.iter().flat_map(|scope| &scope.exclusions);
        former.any(|exclusion| !self.policy().exclusions.contains(exclusion))
    }

    pub fn policy(&self) -> &Policy {
        &self.settings.policy
    }

    pub fn today(&self) -> Date {
        self.policy().day_of(self.clock.now())
    }

    pub fn provider(&self) -> Result<&dyn Provider, Failure> {
        self.provider.as_deref().ok_or_else(|| Failure::new(Service::Provider, Cause::Credentials, "none is connected"))
    }

    /// The provider's taxes and series, as read within the last hour.
    pub fn catalog(&self) -> Result<Arc<Catalog>, Failure> {
        self.catalog_within(CATALOG_LIFETIME)
    }

    pub fn catalog_within(&self, max_age: Duration) -> Result<Arc<Catalog>, Failure> {
        let now = self.clock.steady().now();
        if let Some((read_at, catalog)) = self.catalog.lock().as_ref()
            && now < *read_at + max_age
        {
            return Ok(catalog.clone());
        }
        // A refusal to list taxes is about the account, not about any one sale.
        let catalog = Arc::new(self.provider()?.catalog().map_err(|failure| match failure.cause {
            Cause::Refused | Cause::NotFound => Failure { cause: Cause::Credentials, ..failure },
            _ => failure,
        })?);
        *self.catalog.lock() = Some((now, catalog.clone()));
        Ok(catalog)
    }

    /// The series and taxes in the settings that the provider's lists do not have, or have with another rate.
    pub fn unusable(&self, catalog: &Catalog) -> Vec<Reason> {
        let policy = self.policy();
        let mut reasons = Vec::new();
        for kind in policy.kinds_issued() {
            if let Err(reason) = policy.series_for(catalog, kind, self.today()) {
                reasons.push(reason);
            }
        }
        // A tax that only earlier days need may rightly be gone from the provider.
        let today = self.today();
        let rules = policy.taxes.iter().filter(|rule| rule.until.is_none_or(|until| until >= today));
        let instructions = policy.standing_taxes.iter().filter(|tax| tax.until.is_none_or(|until| until >= today));
        let ruled = rules.filter_map(|rule| Some((rule.provider_tax.as_ref()?, rule.rate)));
        let defaults = instructions.filter_map(|default_tax| match &default_tax.tax {
            StatedTax::ProviderTax(id) => Some((id, None)),
            StatedTax::Exemption(_) => None,
        });
        for (id, rate) in ruled.chain(defaults) {
            let is_usable =
                catalog.tax(id).is_some_and(|tax| !tax.rate.is_zero() && rate.is_none_or(|rate| rate == tax.rate));
            if !is_usable {
                reasons.push(Reason::TaxMappingInvalid { provider_tax: Some(id.clone()), lines: Vec::new() });
            }
        }
        let exempts = policy.default_exemption.is_some() || policy.taxes.iter().any(|rule| rule.exemption.is_some());
        if exempts && tax_rules::exempt_tax(policy, catalog).is_none() {
            reasons.push(Reason::TaxMappingInvalid { provider_tax: None, lines: Vec::new() });
        }
        reasons
    }

    /// The day whose rules and regime a rehearsal tries: today, or the start date if that is still to come.
    pub fn rehearsed_day(&self) -> Date {
        self.today().max(self.policy().start_date)
    }

    pub fn forget_catalog(&self) {
        *self.catalog.lock() = None;
    }

    /// Whether we finalise a sale's documents. Test-mode sales stay drafts, except in a declared test account.
    pub fn finalises(&self, live: bool) -> bool {
        self.policy().document.finalize
            && (live || self.settings.provider.as_ref().is_some_and(Connection::test_account))
    }

    /// `None` for no tax id at all.
    pub fn tax_id_hash(&self, typed: &str) -> Option<Hash> {
        let key = tax_id::search_key(typed);
        if key.is_empty() {
            return None;
        }
        Some(self.hash_key.hash(&format!("tax_id {key}")))
    }

    pub fn buyer_hash(&self, party: &Party) -> Option<Hash> {
        self.tax_id_hash(&party.tax_id.as_ref()?.number)
    }

    /// Unlike `tax_id_hash`, it tells apart the same digits in two countries.
    pub fn vat_number_hash(&self, number: &VatNumber) -> Hash {
        self.hash_key.hash(&format!("vat_number {}", number.as_str()))
    }

    /// Of a `client_reference_id`. Letter case counts, as it may in the ids of the company's own site.
    pub fn reference_hash(&self, reference: &str) -> Hash {
        self.hash_key.hash(&format!("client_reference {}", reference.trim()))
    }

    /// A short hash, for matching payments with documents.
    pub fn fingerprint(&self, text: &str) -> Fingerprint {
        let hash = self.hash_key.hash(&format!("matching {text}"));
        Fingerprint::from_le_bytes(*hash.first_chunk().expect("a hash has 16 bytes"))
    }

    /// One for each word by which the name is found.
    pub fn name_hashes(&self, name: &str) -> Vec<Hash> {
        summary::name_words(name).iter().map(|word| self.hash_key.hash(&format!("name {word}"))).collect()
    }

    /// Of a charge's or a session's id, or an invoice's number, whatever its letter case.
    pub fn stripe_id_hash(&self, id: &str) -> Hash {
        self.hash_key.hash(&format!("stripe_id {}", id.to_lowercase()))
    }

    pub fn email_hash(&self, email: &str) -> Hash {
        self.hash_key.hash(&format!("email {}", buyer::email_key(email)))
    }
}

fn max_pace(settings: &Settings) -> f64 {
    settings.provider.as_ref().map_or(1.0, Connection::requests_per_minute)
}

fn has_same_pace(earlier: &Settings, settings: &Settings) -> bool {
    max_pace(earlier) == max_pace(settings) && earlier.provider_account() == settings.provider_account()
}
