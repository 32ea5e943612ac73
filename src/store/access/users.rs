//! The firm's people, their sessions and their one-use links. Tokens are kept only as hashes.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use super::token_hash::hash;
use crate::store::database::sealed::USER_TOTP;
use crate::store::{CompanyId, Db, Row, SERVER, UserId, sql_text_enum, to_json};
use crate::words::Language;

const MAX_SESSION_IDLE: Duration = Duration::from_secs(12 * 3600);
const MAX_SESSION_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

sql_text_enum! {
    /// Each can do all that the ones before it can.
    pub enum Role { Reader, Accountant, Administrator }
}

#[derive(Clone, Debug)]
pub struct User {
    /// 0 until first saved.
    pub id: UserId,
    pub email: String,
    pub name: String,
    pub role: Role,
    /// `None` for all. An administrator is never limited.
    pub companies: Option<Vec<CompanyId>>,
    pub language: Language,
    pub disabled: bool,
    pub has_password: bool,
    pub has_totp: bool,
}

impl User {
    pub fn new(email: &str, name: &str, role: Role) -> Self {
        Self {
            id: UserId(0),
            email: email.to_owned(),
            name: name.to_owned(),
            role,
            companies: None,
            language: Language::default(),
            disabled: false,
            has_password: false,
            has_totp: false,
        }
    }

    /// The companies that they are limited to, if they are.
    pub fn limit(&self) -> Option<&Vec<CompanyId>> {
        if self.role == Role::Administrator {
            return None;
        }
        self.companies.as_ref()
    }

    /// What belongs to the server itself is for administrators.
    pub fn sees(&self, company: CompanyId) -> bool {
        match company {
            SERVER => self.role == Role::Administrator,
            _ => self.companies.as_ref().is_none_or(|companies| companies.contains(&company)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    pub id: i64,
    pub user_id: UserId,
    pub address: String,
    pub created_at: Timestamp,
    pub last_seen_at: Timestamp,
}

const SELECT: &str = "SELECT id, email, name, role, companies, language, disabled,
    password_hash IS NOT NULL AS has_password, totp_sealed IS NOT NULL AS has_totp FROM users";

fn from_row(row: &Row) -> Result<User> {
    Ok(User {
        id: row.get("id")?,
        email: row.get("email")?,
        name: row.get("name")?,
        role: row.parse("role")?,
        companies: row.stored("companies")?,
        language: row.parse("language")?,
        disabled: row.get("disabled")?,
        has_password: row.get("has_password")?,
        has_totp: row.get("has_totp")?,
    })
}

pub fn disable(db: &Db, email: &str) -> Result<()> {
    db.execute("UPDATE users SET disabled = 1 WHERE email = ?1", [email])?;
    Ok(())
}

/// By name.
pub fn all(db: &Db) -> Result<Vec<User>> {
    db.all(&format!("{SELECT} ORDER BY disabled, name COLLATE NOCASE"), [], from_row)
}

pub fn get(db: &Db, id: UserId) -> Result<Option<User>> {
    db.first(&format!("{SELECT} WHERE id = ?1"), [id], from_row)
}

fn get_enabled(db: &Db, id: UserId) -> Result<Option<User>> {
    Ok(get(db, id)?.filter(|user| !user.disabled))
}

pub fn by_email(db: &Db, email: &str) -> Result<Option<User>> {
    db.first(&format!("{SELECT} WHERE email = ?1"), [email.trim().to_lowercase()], from_row)
}

pub fn has_administrator(db: &Db) -> Result<bool> {
    db.exists("SELECT 1 FROM users WHERE role = 'administrator' AND NOT disabled", [])
}

/// Returns the id. The e-mail address of an existing user stays, since the audit trail names them by it.
pub fn save(db: &Db, user: &User) -> Result<UserId> {
    let companies = user.limit().map(|companies| to_json(&companies.to_vec()));
    let id = db.value(
        "INSERT INTO users (email, name, role, companies, language, disabled) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT (email) DO UPDATE SET name = ?2, role = ?3, companies = ?4, language = ?5, disabled = ?6 RETURNING id",
        params![user.email, user.name, user.role, companies, user.language.to_string(), user.disabled],
    )?;
    id.context("the user was not saved")
}

pub fn password_hash(db: &Db, id: UserId) -> Result<Option<String>> {
    db.value("SELECT password_hash FROM users WHERE id = ?1", [id])
}

/// Also ends their links, and every session but `keep`.
pub fn set_password_hash(db: &Db, id: UserId, password_hash: Option<&str>, keep: Option<i64>) -> Result<()> {
    db.execute("UPDATE users SET password_hash = ?2 WHERE id = ?1", params![id, password_hash])?;
    db.execute("DELETE FROM invitations WHERE user_id = ?1", [id])?;
    end_sessions(db, id, keep)
}

pub fn totp_secret(db: &Db, id: UserId) -> Result<Option<Vec<u8>>> {
    db.unseal(USER_TOTP, id)
}

/// Also ends their recovery codes.
pub fn set_totp_secret(db: &Db, id: UserId, secret: Option<&[u8]>) -> Result<()> {
    super::recovery_codes::replace(db, id, &[])?;
    match secret {
        Some(secret) => db.seal(USER_TOTP, id, &secret.to_vec()),
        None => db.clear_sealed(USER_TOTP, id),
    }
}

/// Whether the step is later than any used before.
pub fn spend_totp_step(db: &Db, id: UserId, step: i64) -> Result<bool> {
    Ok(db.execute("UPDATE users SET totp_step = ?2 WHERE id = ?1 AND totp_step < ?2", params![id, step])? == 1)
}

/// A session last used at this time or before has expired.
fn idle_cutoff(db: &Db) -> i64 {
    (db.now - MAX_SESSION_IDLE).as_millisecond()
}

/// A session started at this time or before has expired.
fn age_cutoff(db: &Db) -> i64 {
    (db.now - MAX_SESSION_AGE).as_millisecond()
}

fn live_sessions(db: &Db, column: &str, value: &dyn rusqlite::ToSql) -> Result<Vec<Session>> {
    let sql = format!(
        "SELECT id, user_id, address, created_at, last_seen_at FROM sessions
         WHERE {column} = ?1 AND last_seen_at > ?2 AND created_at > ?3 ORDER BY last_seen_at DESC"
    );
    db.all(&sql, params![value, idle_cutoff(db), age_cutoff(db)], |row| {
        Ok(Session {
            id: row.get("id")?,
            user_id: row.get("user_id")?,
            address: row.get("address")?,
            created_at: row.time("created_at")?,
            last_seen_at: row.time("last_seen_at")?,
        })
    })
}

pub fn start_session(db: &Db, user: UserId, token: &str, address: &str) -> Result<()> {
    let sql =
        "INSERT INTO sessions (token_hash, user_id, address, created_at, last_seen_at) VALUES (?1, ?2, ?3, ?4, ?4)";
    db.execute(sql, params![hash(token), user, address, db.millis()])?;
    Ok(())
}

pub fn signed_in(db: &Db, token: &str) -> Result<Option<(User, Session)>> {
    let Some(session) = live_sessions(db, "token_hash", &hash(token))?.pop() else { return Ok(None) };
    Ok(get_enabled(db, session.user_id)?.map(|user| (user, session)))
}

pub fn sessions(db: &Db, user: UserId) -> Result<Vec<Session>> {
    live_sessions(db, "user_id", &user)
}

pub fn touch_session(db: &Db, id: i64) -> Result<()> {
    db.execute("UPDATE sessions SET last_seen_at = ?2 WHERE id = ?1", [id, db.millis()])?;
    Ok(())
}

pub fn end_session(db: &Db, id: i64) -> Result<()> {
    db.execute("DELETE FROM sessions WHERE id = ?1", [id])?;
    Ok(())
}

pub fn end_sessions(db: &Db, user: UserId, keep: Option<i64>) -> Result<()> {
    db.execute("DELETE FROM sessions WHERE user_id = ?1 AND id IS NOT ?2", params![user, keep])?;
    Ok(())
}

/// Signs everyone out, and voids every link to choose a password.
pub fn end_every_session(db: &Db) -> Result<()> {
    db.execute("DELETE FROM sessions", [])?;
    db.execute("DELETE FROM invitations", [])?;
    Ok(())
}

/// Deletes the sessions and invitations that have expired.
pub fn prune(db: &Db) -> Result<()> {
    db.execute("DELETE FROM sessions WHERE last_seen_at <= ?1 OR created_at <= ?2", [idle_cutoff(db), age_cutoff(db)])?;
    db.execute("DELETE FROM invitations WHERE expires_at <= ?1", [db.millis()])?;
    Ok(())
}

/// Replaces any earlier link for that user, or for the first administrator.
pub fn invite(db: &Db, user: Option<UserId>, token: &str, lifetime: Duration) -> Result<()> {
    db.execute("DELETE FROM invitations WHERE user_id IS ?1", [user])?;
    let sql = "INSERT INTO invitations (token_hash, user_id, expires_at) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![hash(token), user, (db.now + lifetime).as_millisecond()])?;
    Ok(())
}

pub enum Invitation {
    FirstAdministrator,
    Of(User),
}

pub fn invitation(db: &Db, token: &str) -> Result<Option<Invitation>> {
    let sql = "SELECT user_id FROM invitations WHERE token_hash = ?1 AND expires_at > ?2";
    let Some(invited) = db.first(sql, params![hash(token), db.millis()], |row| row.get("user_id"))? else {
        return Ok(None);
    };
    match invited {
        Some(user) => Ok(get_enabled(db, user)?.map(Invitation::Of)),
        None if has_administrator(db)? => Ok(None),
        None => Ok(Some(Invitation::FirstAdministrator)),
    }
}
