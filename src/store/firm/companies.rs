//! Companies' settings and credentials, and what their providers' adapters remember.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;
use serde_json::Value;

use super::server_settings;
use crate::store::{CompanyId, Db, RowExt, Sealed, json};
use crate::vault::{Hash, HashKey};

const SECRETS: Sealed = Sealed("companies", "secrets_sealed");
const HASH_KEY: Sealed = Sealed("companies", "hash_key_sealed");
const MEMORY: Sealed = Sealed("provider_memory", "value_sealed");

pub struct CompanyRow {
    pub id: CompanyId,
    pub revision: i64,
    /// Without the secrets.
    pub settings: Value,
    pub secrets: Value,
    pub hash_key: HashKey,
}

/// Whose accounts a company's credentials open, as far as the APIs have told.
#[derive(Clone, Debug, Default)]
pub struct Accounts {
    pub stripe: Option<String>,
    pub provider: Option<String>,
}

pub struct SettingsChange {
    pub at: Timestamp,
    pub actor: String,
    pub settings: Value,
}

/// Every company's id and revision, by name.
pub fn revisions(db: &Db) -> Result<Vec<(CompanyId, i64)>> {
    db.all("SELECT id, revision FROM companies ORDER BY name COLLATE NOCASE, id", [], |row| Ok(row.try_into()?))
}

pub fn id_of(db: &Db, slug: &str) -> Result<Option<CompanyId>> {
    db.value("SELECT id FROM companies WHERE slug = ?1", [slug])
}

pub fn get(db: &Db, id: CompanyId) -> Result<CompanyRow> {
    let row = db.first("SELECT revision, settings FROM companies WHERE id = ?1", [id], |row| {
        Ok(CompanyRow {
            id,
            revision: row.get(0)?,
            settings: row.json(1)?,
            secrets: db.unseal(SECRETS, id)?.unwrap_or_default(),
            hash_key: db.unseal(HASH_KEY, id)?.context("the company has no key for its hashes")?,
        })
    });
    row?.context("no such company")
}

/// Creates the company, or replaces its settings and keeps the earlier ones in its history.
pub fn save(db: &Db, slug: &str, name: &str, settings: &Value, secrets: &Value, actor: &str) -> Result<CompanyId> {
    let is_new = id_of(db, slug)?.is_none();
    db.execute(
        "INSERT INTO companies (slug, name, revision, settings) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (slug) DO UPDATE SET name = ?2, revision = ?3, settings = ?4",
        params![slug, name, server_settings::raise_revision(db)?, json(settings)],
    )?;
    let id = id_of(db, slug)?.context("the company was not saved")?;
    db.seal(SECRETS, id, Some(secrets))?;
    if is_new {
        renew_hash_key(db, id)?;
    }
    db.execute(
        "INSERT INTO settings_history (company_id, at, actor, settings) SELECT ?1, ?2, ?3, ?4 WHERE ?4 IS NOT
         (SELECT settings FROM settings_history WHERE company_id = ?1 ORDER BY id DESC LIMIT 1)",
        params![id, db.millis(), actor, json(settings)],
    )?;
    Ok(id)
}

pub(in crate::store) fn renew_hash_key(db: &Db, id: CompanyId) -> Result<()> {
    db.seal(HASH_KEY, id, Some(&HashKey::generate()))
}

/// Newest first.
pub fn history(db: &Db, id: CompanyId, limit: u32) -> Result<Vec<SettingsChange>> {
    let sql = "SELECT at, actor, settings FROM settings_history WHERE company_id = ?1 ORDER BY id DESC LIMIT ?2";
    db.all(sql, params![id, limit], |row| {
        Ok(SettingsChange { at: row.time(0)?, actor: row.get(1)?, settings: row.json(2)? })
    })
}

pub fn accounts(db: &Db, id: CompanyId) -> Result<Accounts> {
    let sql = "SELECT stripe_account, provider_account FROM companies WHERE id = ?1";
    Ok(db.first(sql, [id], |row| Ok(Accounts { stripe: row.get(0)?, provider: row.get(1)? }))?.unwrap_or_default())
}

pub fn set_accounts(db: &Db, id: CompanyId, accounts: &Accounts) -> Result<()> {
    let sql = "UPDATE companies SET stripe_account = ?2, provider_account = ?3 WHERE id = ?1";
    db.execute(sql, params![id, accounts.stripe, accounts.provider]).map(drop)
}

pub fn recall(db: &Db, id: CompanyId, name: Hash) -> Result<Option<String>> {
    let row = db.value("SELECT id FROM provider_memory WHERE company_id = ?1 AND name_hash = ?2", params![id, name])?;
    row.map_or(Ok(None), |row: i64| db.unseal(MEMORY, row))
}

pub fn remember(db: &Db, id: CompanyId, name: Hash, value: &str) -> Result<()> {
    let row =
        db.insert("INSERT OR REPLACE INTO provider_memory (company_id, name_hash) VALUES (?1, ?2)", params![id, name])?;
    db.seal(MEMORY, row, Some(value))
}
