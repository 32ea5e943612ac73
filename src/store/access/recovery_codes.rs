//! The codes that stand in for a lost authenticator, kept only as hashes.

use anyhow::Result;
use rusqlite::params;

use super::token_hash::hash;
use crate::store::{Db, UserId};

/// Ends the earlier ones.
pub fn replace(db: &Db, user: UserId, codes: &[String]) -> Result<()> {
    db.execute("DELETE FROM recovery_codes WHERE user_id = ?1", [user])?;
    for code in codes {
        db.execute("INSERT INTO recovery_codes (user_id, code_hash) VALUES (?1, ?2)", params![user, hash(code)])?;
    }
    Ok(())
}

/// Whether it was one of theirs, and unused.
pub fn spend(db: &Db, user: UserId, code: &str) -> Result<bool> {
    let sql = "DELETE FROM recovery_codes WHERE user_id = ?1 AND code_hash = ?2";
    Ok(db.execute(sql, params![user, hash(code)])? == 1)
}

pub fn count(db: &Db, user: UserId) -> Result<i64> {
    Ok(db.value("SELECT count(*) FROM recovery_codes WHERE user_id = ?1", [user])?.unwrap_or(0))
}
