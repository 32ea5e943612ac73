//! Whose accounts a company's credentials open.

use crate::store::firm::setup;
use crate::store::{self, CompanyId, Db};

/// Whose accounts the credentials open, as last told.
pub(super) struct Owners {
    pub stripe: Option<String>,
    pub provider: Option<String>,
}

impl Owners {
    pub fn read(db: &Db, company: CompanyId) -> anyhow::Result<Self> {
        let accounts = store::firm::companies::accounts(db, company)?;
        let mut owners = Self { stripe: None, provider: None };
        if let Some(id) = accounts.stripe {
            owners.stripe = match setup::account_name(db, &id)? {
                Some(name) => Some(format!("{name} ({id})")),
                None => Some(id),
            };
        }
        if let Some(id) = accounts.provider {
            owners.provider = Some(setup::account_name(db, &id)?.unwrap_or_else(|| address_of(&id).to_owned()));
        }
        Ok(owners)
    }
}

/// A provider account's id without its first part, the provider, which the pages name anyway.
pub(super) fn address_of(account: &str) -> &str {
    account.split_once(':').map_or(account, |(_, rest)| rest)
}
