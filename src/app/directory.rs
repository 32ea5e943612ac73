//! Every company, ready for work, as of one revision of the settings.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::{App, Company, Platform};
use crate::store::firm::{companies, installation, server_settings};
use crate::store::{CompanyId, Db};

#[derive(Default)]
pub struct Directory {
    pub(super) revision: i64,
    /// By name.
    pub companies: Vec<Arc<Company>>,
    /// Each stops only itself: its jobs wait, and Stripe is asked to deliver its events again.
    pub unreadable: Vec<UnreadableCompany>,
    pub platform: Option<Platform>,
    /// When a person last confirmed that no other server runs on this data.
    pub taken_over_at: Option<Timestamp>,
    by_slug: HashMap<String, Arc<Company>>,
}

/// A company whose stored settings cannot be loaded.
pub struct UnreadableCompany {
    pub slug: String,
    pub cause: String,
}

impl Directory {
    /// A company whose settings are the same as in `earlier` keeps its clients and their caches.
    pub(super) fn load(db: &Db, app: &App, earlier: &Self) -> Result<Self> {
        let platform = server_settings::get(db, Platform::NAME).unwrap_or_else(|error| {
            tracing::error!(%error, "the Connect platform's settings cannot be read");
            None
        });
        let taken_over_at = installation::taken_over_at(db)?;
        let mut directory =
            Self { revision: server_settings::revision(db)?, platform, taken_over_at, ..Self::default() };
        for (id, revision) in companies::revisions(db)? {
            let known = earlier.by_id(id);
            if let Some(company) = known.filter(|known| known.is_current(revision, directory.platform.as_ref())) {
                directory.add(company.clone());
                continue;
            }
            let loaded = match companies::get(db, id) {
                Ok(row) => {
                    Company::load(app, row, directory.platform.as_ref(), known).map_err(|refusal| refusal.to_string())
                }
                // A failure of the database itself says nothing of the company.
                Err(error) if crate::store::is_database_failure(&error) => return Err(error),
                Err(error) => Err(format!("{error:#}")),
            };
            match loaded {
                Ok(company) => directory.add(Arc::new(company)),
                Err(cause) => directory.unreadable.push(UnreadableCompany { slug: companies::slug(db, id)?, cause }),
            }
        }
        Ok(directory)
    }

    fn add(&mut self, company: Arc<Company>) {
        self.by_slug.insert(company.settings.slug.clone(), company.clone());
        self.companies.push(company);
    }

    pub fn by_slug(&self, slug: &str) -> Option<&Arc<Company>> {
        self.by_slug.get(slug)
    }

    pub fn by_id(&self, id: CompanyId) -> Option<&Arc<Company>> {
        self.companies.iter().find(|company| company.id == id)
    }

    /// Those that are not archived.
    pub fn in_use(&self) -> impl Iterator<Item = &Arc<Company>> {
        self.companies.iter().filter(|company| !company.is_archived)
    }

    pub fn by_connect_account(&self, account: &str) -> Option<&Arc<Company>> {
        self.in_use().find(|company| company.settings.stripe.connect_account.as_deref() == Some(account))
    }

    pub fn unreadable_by_slug(&self, slug: &str) -> Option<&UnreadableCompany> {
        self.unreadable.iter().find(|company| company.slug == slug)
    }
}
