//! Whether the database can still be written to.

use anyhow::{Result, ensure};

use super::location::free_bytes;
use crate::limits::{KIBIBYTE, MEBIBYTE};
use crate::store::Store;

/// What the write-ahead log grows to between checkpoints.
const MIN_FREE_BYTES: usize = 16 * MEBIBYTE;
/// On a full disk a small write can still fit in pages that the file already has.
const PROBE_BYTES: usize = 256 * KIBIBYTE;

impl Store {
    /// Writes nothing unless a write has failed since the last check that passed.
    pub fn check_writable(&self) -> Result<()> {
        ensure!(free_bytes(&self.location().data_dir)? >= MIN_FREE_BYTES as u64, "the disk is full");
        if !self.0.writer.has_failed() {
            return Ok(());
        }
        self.write(|db| {
            db.execute("INSERT INTO write_probe VALUES (zeroblob(?1))", [PROBE_BYTES as i64])?;
            db.execute("DELETE FROM write_probe", [])
        })?;
        self.0.writer.forget_failure();
        Ok(())
    }
}
