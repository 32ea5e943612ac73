//! Keyed hashes by which sales are found, without keeping what they were made from.

use anyhow::Result;
use rusqlite::params;

use crate::store::{CompanyId, Db, SaleId};
use crate::vault::Hash;

/// As an integer it takes half the room, and two words of a million still agree by chance only once in 10¹³.
fn key_of(hash: &Hash) -> i64 {
    i64::from_le_bytes(*hash.first_chunk().expect("a hash has 16 bytes"))
}

/// Keys are only ever added, so a buyer whose name was corrected is found by both names.
pub fn add(db: &Db, company: CompanyId, id: SaleId, hashes: &[Hash]) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO sale_keys (key, id, company_id) VALUES (?1, ?2, ?3)";
    for hash in hashes {
        db.execute(sql, params![key_of(hash), id, company])?;
    }
    Ok(())
}

/// The highest ids above `floor` that have every one of the hashes, highest first.
///
/// It leaps from each word's next id to the other's, so a common word beside a rare one costs no more than the rare one.
pub fn with_all(db: &Db, hashes: &[Hash], floor: SaleId, limit: usize) -> Result<Vec<SaleId>> {
    let sql = "SELECT id FROM sale_keys WHERE key = ?1 AND id > ?2 AND id <= ?3 ORDER BY id DESC LIMIT 1";
    let mut found = Vec::new();
    let mut candidate = i64::MAX;
    let mut agreeing = 0;
    for hash in hashes.iter().cycle() {
        let Some(id) = db.value(sql, [key_of(hash), floor.0, candidate])? else { break };
        agreeing = if id == candidate { agreeing + 1 } else { 1 };
        candidate = id;
        if agreeing == hashes.len() {
            found.push(SaleId(id));
            candidate -= 1;
            agreeing = 0;
        }
        if found.len() == limit {
            break;
        }
    }
    Ok(found)
}
