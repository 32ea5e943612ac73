//! The browsers in which each user has signed in. Their tokens are kept only as hashes.

use anyhow::Result;
use rusqlite::params;

use super::token_hash::hash;
use crate::store::{Db, UserId};

const MAX_BROWSERS_PER_USER: i64 = 10;

pub fn is_known(db: &Db, token: &str, user: UserId) -> Result<bool> {
    db.exists("SELECT 1 FROM known_browsers WHERE token_hash = ?1 AND user_id = ?2", params![hash(token), user])
}

/// Keeps the browser known for everyone who has used it.
pub fn change_token(db: &Db, old: &str, new: &str) -> Result<()> {
    db.execute("UPDATE known_browsers SET token_hash = ?2 WHERE token_hash = ?1", [hash(old), hash(new)])?;
    Ok(())
}

/// Forgets the one that they used longest ago, if they have too many.
pub fn remember(db: &Db, token: &str, user: UserId) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO known_browsers (token_hash, user_id) VALUES (?1, ?2)";
    db.execute(sql, params![hash(token), user])?;
    let sql = "DELETE FROM known_browsers WHERE user_id = ?1
               AND id NOT IN (SELECT id FROM known_browsers WHERE user_id = ?1 ORDER BY id DESC LIMIT ?2)";
    db.execute(sql, params![user, MAX_BROWSERS_PER_USER])?;
    Ok(())
}

pub fn forget_all(db: &Db, user: UserId) -> Result<()> {
    db.execute("DELETE FROM known_browsers WHERE user_id = ?1", [user])?;
    Ok(())
}
