//! Which client record holds a name. Names are unique in an account, and a document prints its record's name.
//!
//! The buyer of the next document takes the name, and the record that held it gets a suffix. That record takes the
//! name back for its own next document in the same way. So a crash between the two calls needs no repair.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::name_suffix::{suffix, with_suffix};
use super::records::Record;
use super::{InvoiceXpress, clients};
use crate::fiscal::{DocumentKind, DocumentState};
use crate::net::Cause;
use crate::provider::Result;
use crate::provider::printed::FINAL_CONSUMER_NAME;

const MAX_RECENT_DRAFTS: usize = 1000;

/// A draft, and the client record that it names.
#[derive(Clone)]
pub struct ClientDraft {
    pub client_id: u64,
    pub kind: DocumentKind,
    pub id: String,
}

/// The last draft that this adapter made for each recent client. The search shows a new draft only after some seconds.
#[derive(Default)]
pub struct RecentDrafts(Mutex<VecDeque<ClientDraft>>);

impl RecentDrafts {
    pub fn add(&self, draft: ClientDraft) {
        let mut drafts = self.0.lock();
        drafts.retain(|earlier| earlier.client_id != draft.client_id);
        drafts.push_front(draft);
        drafts.truncate(MAX_RECENT_DRAFTS);
    }

    fn last_for(&self, client_id: u64) -> Option<ClientDraft> {
        self.0.lock().iter().find(|draft| draft.client_id == client_id).cloned()
    }
}

impl InvoiceXpress {
    /// Whether this record may be given a suffix, so that another can have its name. Writes nothing.
    pub(super) fn may_give_up_name(&self, holder: &Record) -> Result<bool> {
        let has_tax_id = !holder.tax_id.is_empty();
        let is_ours = holder.code.as_deref().is_some_and(clients::is_consumer_code);
        // That is nobody's name, and the records of each country would take it from each other at every sale.
        let is_nameless = holder.name.eq_ignore_ascii_case(FINAL_CONSUMER_NAME);
        if has_tax_id || !is_ours || is_nameless {
            return Ok(false);
        }
        // A draft may print the name that its record has when it is finalised.
        Ok(!self.may_have_draft(holder.id)?)
    }

    /// Gives this record a suffix if it may have one. Returns whether its name is free now.
    pub(super) fn free_name_of(&self, holder: &Record) -> Result<bool> {
        if !self.may_give_up_name(holder)? {
            return Ok(false);
        }
        let code = holder.code.as_deref().unwrap_or_default();
        clients::forget(&self.api, code);
        self.try_rename(holder, &with_suffix(&holder.name, code))
    }

    /// Removes the suffix from the record of an invoice that is about to be credited, if the name can be had.
    pub(super) fn restore_name(&self, client_id: u64) -> Result<()> {
        let Some(record) = self.api.client_by_id(client_id)? else { return Ok(()) };
        let Some(code) = &record.code else { return Ok(()) };
        let Some(name) = record.name.strip_suffix(&suffix(code)) else { return Ok(()) };
        if let Some(holder) = self.api.client_by_name(name)?
            && !self.free_name_of(&holder)?
        {
            return Ok(());
        }
        self.try_rename(&record, name)?;
        Ok(())
    }

    /// False when InvoiceXpress refuses, as it may for a client that has documents.
    fn try_rename(&self, record: &Record, name: &str) -> Result<bool> {
        match self.api.rename_client(record, name) {
            Ok(()) => Ok(true),
            Err(failure) if failure.cause == Cause::Refused => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// True also when the account has too many drafts to look through.
    fn may_have_draft(&self, client_id: u64) -> Result<bool> {
        let Some(mut candidates) = self.all_drafts()? else { return Ok(true) };
        candidates.retain(|draft| draft.client_id == client_id);
        candidates.extend(self.recent_drafts.last_for(client_id));

        // Either source can be out of date, so each is read by its id.
        for candidate in candidates {
            let document = self.fetch(candidate.kind, &candidate.id)?;
            if document.is_some_and(|document| document.state == DocumentState::Draft) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
