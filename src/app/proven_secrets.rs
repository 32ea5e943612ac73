//! Which webhook secrets a delivery has been signed with. Intake touches no disk, so they are saved afterwards.

use std::collections::HashMap;

use anyhow::Result;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::store::Store;
use crate::store::firm::setup;
use crate::vault::Secret;

/// By the hash of each secret: whether the database knows.
#[derive(Default)]
pub struct ProvenSecrets(Mutex<HashMap<[u8; 32], bool>>);

impl ProvenSecrets {
    pub fn note(&self, secret: &Secret) {
        self.0.lock().entry(hash(secret)).or_insert(false);
    }

    pub fn has(&self, store: &Store, secret: &Secret) -> Result<bool> {
        if self.0.lock().contains_key(&hash(secret)) {
            return Ok(true);
        }
        store.read(|db| setup::is_secret_proven(db, &hash(secret)))
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let unsaved: Vec<[u8; 32]> =
            self.0.lock().iter().filter(|(_, saved)| !**saved).map(|(hash, _)| *hash).collect();
        for hash in unsaved {
            store.write(|db| setup::prove_secret(db, &hash))?;
            self.0.lock().insert(hash, true);
        }
        Ok(())
    }
}

fn hash(secret: &Secret) -> [u8; 32] {
    Sha256::digest(secret.expose()).into()
}
