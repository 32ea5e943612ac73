//! Companies' settings and credentials, and what their providers' adapters remember.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;
use serde_json::Value;

use super::server_settings;
use crate::fiscal::scope::FormerScope;
use crate::store::database::sealed::{ADAPTER_CACHE, COMPANY_HASH_KEY, COMPANY_SECRETS};
use crate::store::{CompanyId, Db, to_json};
use crate::vault::{Hash, HashKey};

pub struct CompanyRow {
    pub id: CompanyId,
    pub revision: i64,
    /// Without the secrets.
    pub settings: Value,
    pub secrets: Value,
    pub hash_key: HashKey,
    pub is_archived: bool,
    pub former_scopes: Vec<FormerScope>,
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
    db.all("SELECT id, revision FROM companies WHERE NOT deleted ORDER BY name COLLATE NOCASE, id", [], |row| {
        Ok((row.get("id")?, row.get("revision")?))
    })
}

pub fn revision(db: &Db, id: CompanyId) -> Result<Option<i64>> {
    db.value("SELECT revision FROM companies WHERE id = ?1", [id])
}

pub fn slug(db: &Db, id: CompanyId) -> Result<String> {
    db.value("SELECT slug FROM companies WHERE id = ?1", [id])?.context("no such company")
}

/// Null for a company that has none.
pub fn secrets(db: &Db, id: CompanyId) -> Result<Value> {
    Ok(db.unseal(COMPANY_SECRETS, id)?.unwrap_or_default())
}

pub fn id_of(db: &Db, slug: &str) -> Result<Option<CompanyId>> {
    db.value("SELECT id FROM companies WHERE slug = ?1", [slug])
}

pub fn get(db: &Db, id: CompanyId) -> Result<CompanyRow> {
    let row = db.first("SELECT revision, settings, archived FROM companies WHERE id = ?1", [id], |row| {
        Ok(CompanyRow {
            id,
            revision: row.get("revision")?,
            settings: row.stored("settings")?,
            secrets: secrets(db, id)?,
            is_archived: row.get("archived")?,
            former_scopes: former_scopes(db, id)?,
            hash_key: db.unseal(COMPANY_HASH_KEY, id)?.context("the company has no key for its hashes")?,
        })
    });
    row?.context("no such company")
}

/// Creates the company, or replaces its settings and keeps the earlier ones in its history.
pub fn save(db: &Db, slug: &str, name: &str, settings: &Value, secrets: &Value, actor: &str) -> Result<CompanyId> {
    let is_new = id_of(db, slug)?.is_none();
    let revision = server_settings::raise_revision(db)?;
    db.execute(
        "INSERT INTO companies (slug, name, revision, settings) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (slug) DO UPDATE SET name = ?2, revision = ?3, settings = ?4",
        params![slug, name, revision, to_json(settings)],
    )?;
    let id = id_of(db, slug)?.context("the company was not saved")?;
    db.seal(COMPANY_SECRETS, id, secrets)?;
    if is_new {
        renew_hash_key(db, id)?;
    }
    db.execute(
        "INSERT INTO settings_history (company_id, at, actor, settings) SELECT ?1, ?2, ?3, ?4 WHERE ?4 IS NOT
         (SELECT settings FROM settings_history WHERE company_id = ?1 ORDER BY id DESC LIMIT 1)",
        params![id, db.millis(), actor, to_json(settings)],
    )?;
    Ok(id)
}

pub(in crate::store) fn renew_hash_key(db: &Db, id: CompanyId) -> Result<()> {
    db.seal(COMPANY_HASH_KEY, id, &HashKey::generate())
}

/// Newest first.
pub fn history(db: &Db, id: CompanyId, limit: u32) -> Result<Vec<SettingsChange>> {
    let sql = "SELECT at, actor, settings FROM settings_history WHERE company_id = ?1 ORDER BY id DESC LIMIT ?2";
    db.all(sql, params![id, limit], |row| {
        Ok(SettingsChange { at: row.time("at")?, actor: row.get("actor")?, settings: row.stored("settings")? })
    })
}

/// The start dates and exclusions that the company has had before its present settings.
fn former_scopes(db: &Db, id: CompanyId) -> Result<Vec<FormerScope>> {
    let sql = "
        SELECT start_date, exclusions, was_in_use, max(until) AS until FROM (
            SELECT settings ->> 'start_date' AS start_date, coalesce(settings -> 'exclusions', '[]') AS exclusions,
                max(settings ->> 'active') OVER (ORDER BY id) AS was_in_use, lead(at) OVER (ORDER BY id) AS until
            FROM settings_history WHERE company_id = ?1 AND json_valid(settings))
        WHERE until IS NOT NULL GROUP BY start_date, exclusions, was_in_use";
    db.all(sql, [id], |row| {
        Ok(FormerScope {
            start_date: row.parse("start_date")?,
            exclusions: serde_json::from_value(row.stored("exclusions")?)?,
            until: row.time("until")?,
            was_in_use: row.get("was_in_use")?,
        })
    })
}

pub fn accounts(db: &Db, id: CompanyId) -> Result<Accounts> {
    let sql = "SELECT stripe_account, provider_account FROM companies WHERE id = ?1";
    let accounts = db.first(sql, [id], |row| {
        Ok(Accounts { stripe: row.get("stripe_account")?, provider: row.get("provider_account")? })
    })?;
    Ok(accounts.unwrap_or_default())
}

pub fn set_accounts(db: &Db, id: CompanyId, accounts: &Accounts) -> Result<()> {
    let sql = "UPDATE companies SET stripe_account = ?2, provider_account = ?3 WHERE id = ?1";
    db.execute(sql, params![id, accounts.stripe, accounts.provider])?;
    Ok(())
}

pub fn recall(db: &Db, id: CompanyId, name: Hash) -> Result<Option<String>> {
    let sql = "SELECT id FROM adapter_cache WHERE company_id = ?1 AND name_hash = ?2";
    let Some(entry) = db.value::<i64>(sql, params![id, name])? else { return Ok(None) };
    db.unseal(ADAPTER_CACHE, entry)
}

pub fn remember(db: &Db, id: CompanyId, name: Hash, value: &str) -> Result<()> {
    let row =
        db.insert("INSERT OR REPLACE INTO adapter_cache (company_id, name_hash) VALUES (?1, ?2)", params![id, name])?;
    db.seal(ADAPTER_CACHE, row, &value.to_owned())
}

/// Copies what a company's adapter remembers from one database to another.
pub fn copy_adapter_cache(source: &Db, source_id: CompanyId, target: &Db, target_id: CompanyId) -> Result<()> {
    source.each("SELECT id, name_hash FROM adapter_cache WHERE company_id = ?1", [source_id], |row| {
        let Some(value) = source.unseal::<String>(ADAPTER_CACHE, row.get::<i64>("id")?)? else { return Ok(()) };
        remember(target, target_id, row.get("name_hash")?, &value)
    })
}

/// Adds the entries of a company's history in one database that it lacks in another. Returns whether there were any.
pub fn copy_history(source: &Db, source_id: CompanyId, target: &Db, target_id: CompanyId) -> Result<bool> {
    let insert = "INSERT INTO settings_history (company_id, at, actor, settings) SELECT ?1, ?2, ?3, ?4
        WHERE NOT EXISTS (SELECT 1 FROM settings_history WHERE company_id = ?1 AND at = ?2 AND settings = ?4)";
    let mut added = 0;
    for SettingsChange { at, actor, settings } in history(source, source_id, u32::MAX)?.iter().rev() {
        added += target.execute(insert, params![target_id, at.as_millisecond(), actor, to_json(settings)])?;
    }
    Ok(added > 0)
}
