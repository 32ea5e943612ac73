//! Asking the provider whether a document exists already, which the database cannot be trusted to know.

use anyhow::Result;
use jiff::{Timestamp, ToSpan};

use super::{Steps, mismatch, record};
use crate::fiscal::{Document, DocumentKind, DocumentState, Plan, agreement};
use crate::provider::{Deletion, Search};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::sales;
use crate::work::Run;

/// Where and since when a sale or a refund may have been issued, beside under its own reference.
pub(in crate::work) struct Trail {
    /// The ids of other sales that have had one of its payments.
    pub other_sales: Vec<String>,
    /// When the earliest of its payments, or the refund, was made.
    pub arose_at: Timestamp,
}

impl Trail {
    pub fn since(arose_at: Timestamp) -> Self {
        Self { other_sales: Vec::new(), arose_at }
    }
}

impl Steps<'_> {
    /// The search lags. After a write of unknown outcome, and after a start, which may follow a rollback,
    /// it must be given time to catch up. No wake-up shortens this.
    pub fn lag(&self, unsure: Option<&DocumentRow>, arose_at: Timestamp) -> Result<Option<Timestamp>> {
        let Run { app, .. } = self.run;
        let mut until = (arose_at <= app.started_at).then(|| app.started_at + app.config.recovery_wait);
        if let Some(row) = unsure {
            let look_after = row.look_after.unwrap_or_else(|| app.now() + app.config.recovery_wait);
            if row.look_after.is_none() {
                self.run.write(|db| {
                    documents::save(db, &mut DocumentRow { look_after: Some(look_after), ..row.clone() })
                })?;
            }
            until = until.max(Some(look_after));
        }
        Ok(until.filter(|until| app.now() < *until))
    }

    /// The issued documents on the trail, read by id. Stray drafts are deleted on the way; whether any was is
    /// returned too. `unsure` means that a write of ours may have been lost.
    pub(super) fn look_up(&self, row: &DocumentRow, trail: &Trail, unsure: bool) -> Result<(Vec<Document>, bool)> {
        let kinds = if row.kind.is_invoice() { DocumentKind::INVOICES } else { &[DocumentKind::NC] };
        let since = self.run.company.policy().day_of(trail.arose_at) - 1.day();
        let thorough = unsure || trail.arose_at <= self.run.app.started_at;
        let (mut issued, mut deleted) = (Vec::new(), false);
        let mut search = |reference: &str| {
            let all = self.provider.find(&Search { reference, kinds, since, thorough })?;
            let was_issued = all.iter().any(|found| found.state != DocumentState::Draft);
            for found in all {
                let known = self.run.read(|db| documents::at_provider(db, &self.catalog.account, &found.id))?;
                match (known, found.state) {
                    // It is this very draft, or a person has already dealt with it.
                    (Some(known), _) if known.id == row.id || known.replaced || known.step == Step::Cancelled => {}
                    (None, DocumentState::Draft) => match self.provider.delete_draft(found.kind, &found.id)? {
                        Deletion::Gone => deleted = true,
                        Deletion::Issued(document) => issued.push(*document),
                    },
                    _ => issued.push(self.provider.read(found.kind, &found.id)?.unwrap_or(found)),
                }
            }
            anyhow::Ok(was_issued)
        };
        search(&row.reference)?;
        for sale in &trail.other_sales {
            // Each of its documents may have been replaced by the next.
            let mut generation = 1;
            while search(&sales::reference(sale, generation))? {
                generation += 1;
            }
        }
        Ok((issued, deleted))
    }

    /// For a draft from before the start. Between two restores of the data folder, another may have been issued.
    pub fn is_overtaken(&self, row: &DocumentRow, trail: &Trail) -> Result<bool> {
        Ok(!self.look_up(row, trail, true)?.0.is_empty())
    }

    /// An issued match that agrees is ours. One that disagrees, is cancelled or is not alone is for a person.
    pub(super) fn adopt(&self, db: &Db, row: &mut DocumentRow, plan: &Plan, issued: &[Document]) -> Result<()> {
        let found = &issued[0];
        let is_taken = documents::at_provider(db, &row.account, &found.id)?.is_some();
        let objection = match found.state {
            _ if issued.len() > 1 || is_taken => Some("several"),
            DocumentState::Final => agreement::amounts_differ(plan, found).or_else(|| self.buyer_differs(row, found)),
            _ => Some("cancelled"),
        };
        match objection {
            None => record::adopted(db, self.run.company, row, plan, found),
            Some(what) => {
                let numbers: Vec<&str> =
                    issued.iter().map(|found| found.number.as_deref().unwrap_or(&found.id)).collect();
                record::stopped(db, row, mismatch(what, &numbers.join(", ")), "")
            }
        }
    }
}
