//! Where a company's adapter keeps its tokens and ids: the database, which the server and the commands share.

use anyhow::Result;

use crate::provider::{AdapterCache, Guard, Lesson};
use crate::store::firm::{companies, selftests};
use crate::store::{CompanyId, Store};
use crate::vault::HashKey;

pub(super) struct StoredAdapterCache {
    pub store: Store,
    pub company: CompanyId,
    pub account: String,
    pub key: HashKey,
}

impl AdapterCache for StoredAdapterCache {
    fn load(&self, name: &str) -> Result<Option<String>> {
        self.store.read(|db| companies::recall(db, self.company, self.key.hash(name)))
    }

    fn save(&self, name: &str, value: &str) -> Result<()> {
        self.store.write(|db| companies::remember(db, self.company, self.key.hash(name), value))
    }

    fn lock(&self) -> Result<Box<dyn Guard + '_>> {
        Ok(Box::new(self.store.location().wait_for_lock(&format!("access-{}", self.company.0))?))
    }

    fn has_learnt(&self, lesson: Lesson) -> bool {
        match self.store.read(|db| selftests::lessons(db, self.company, &self.account)) {
            Ok(learnt) => learnt.contains(&lesson.to_string()),
            Err(error) => {
                tracing::warn!(%error, "what the self-test learnt could not be read");
                false
            }
        }
    }
}
