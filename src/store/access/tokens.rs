//! The API's tokens. Only a digest of each is kept.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::Serialize;

use super::token_hash::hash;
use crate::store::{CompanyId, Db, TokenId, json_array};

#[derive(Clone, Debug, Serialize)]
pub struct Token {
    #[serde(skip)]
    pub id: TokenId,
    #[serde(skip)]
    pub company_id: CompanyId,
    pub name: String,
    /// It may send commands as well as read.
    pub writes: bool,
    pub created_at: Timestamp,
    pub used_at: Option<Timestamp>,
}

fn select(db: &Db, condition: &str, params: impl Params) -> Result<Vec<Token>> {
    let sql = format!("SELECT id, company_id, name, writes, created_at, used_at FROM api_tokens WHERE {condition}");
    db.all(&sql, params, |row| {
        Ok(Token {
            id: row.get("id")?,
            company_id: row.get("company_id")?,
            name: row.get("name")?,
            writes: row.get("writes")?,
            created_at: row.time("created_at")?,
            used_at: row.optional_time("used_at")?,
        })
    })
}

pub fn by_secret(db: &Db, secret: &str) -> Result<Option<Token>> {
    Ok(select(db, "digest = ?1", [hash(secret)])?.pop())
}

pub fn by_name(db: &Db, company: CompanyId, name: &str) -> Result<Option<Token>> {
    Ok(select(db, "company_id = ?1 AND name = ?2", params![company, name])?.pop())
}

pub fn of_company(db: &Db, company: CompanyId) -> Result<Vec<Token>> {
    select(db, "company_id = ?1 ORDER BY name", [company])
}

pub fn add(db: &Db, company: CompanyId, name: &str, secret: &str, writes: bool) -> Result<()> {
    let sql = "INSERT INTO api_tokens (company_id, name, digest, writes, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
    db.execute(sql, params![company, name, hash(secret), writes, db.millis()])?;
    Ok(())
}

pub fn mark_used(db: &Db, id: TokenId) -> Result<()> {
    db.execute("UPDATE api_tokens SET used_at = ?2 WHERE id = ?1", params![id, db.millis()])?;
    Ok(())
}

pub fn remove(db: &Db, id: TokenId) -> Result<()> {
    db.execute("DELETE FROM api_tokens WHERE id = ?1", [id])?;
    Ok(())
}

/// Adds the tokens that a company has in one database to those that it has in another. They replace any of their names.
pub fn copy(source: &Db, source_id: CompanyId, target: &Db, target_id: CompanyId) -> Result<()> {
    let insert = "INSERT OR REPLACE INTO api_tokens (company_id, name, digest, writes, created_at, used_at)
                  VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    for token in of_company(source, source_id)? {
        let digest: Option<Vec<u8>> = source.value("SELECT digest FROM api_tokens WHERE id = ?1", [token.id])?;
        let created_at = token.created_at.as_millisecond();
        let used_at = token.used_at.map(Timestamp::as_millisecond);
        target.execute(insert, params![target_id, token.name, digest, token.writes, created_at, used_at])?;
    }
    Ok(())
}

/// Of every token, in hexadecimal.
pub fn digests(db: &Db) -> Result<Vec<String>> {
    db.values("SELECT hex(digest) FROM api_tokens", [])
}

pub fn revoke_all_but(db: &Db, company: CompanyId, digests: &[String]) -> Result<()> {
    let sql = "DELETE FROM api_tokens WHERE company_id = ?1 AND hex(digest) NOT IN (SELECT value FROM json_each(?2))";
    db.execute(sql, params![company, json_array(digests)])?;
    Ok(())
}
