//! Having the provider e-mail an issued document. It cannot be asked whether it did, so a message is never repeated.

use anyhow::Result;

use super::{Draft, Flow, Issuer};
use crate::fiscal::{Reason, buyer};
use crate::net::Cause;
use crate::provider::{self, Finalised};
use crate::queue::Next;
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::review::findings::{self, FindingKind};
use crate::transitions::document;
use crate::words::Args;
use crate::work::{JobResult, current};

impl Issuer<'_> {
    pub(super) fn send_email(&self, sale: &SaleRow, row: &DocumentRow) -> JobResult<Flow> {
        let run = self.run;
        if row.mail == Mail::Sending {
            // The message was part of the call that issued it.
            if self.provider.capabilities().emails_on_finalising {
                return self.set_mail(row, Mail::Sent);
            }
            return self.stop(row, Reason::EmailUnknown);
        }
        if !run.company.policy().document.email {
            return self.set_mail(row, Mail::None);
        }
        let Some(shown) = self.read_standing(row)? else { return Ok(Flow::Continue) };
        let Some(address) = self.buyers_address(sale)? else { return self.set_mail(row, Mail::None) };
        if run.settings_have_changed()? {
            return Ok(Flow::End(Next::Keep));
        }
        self.set_mail(row, Mail::Sending)?;

        // The irreversible call.
        let answer = self.provider.email(&shown, &address);

        let Err(failure) = answer else {
            run.write(|db| record(db, row, true))?;
            return Ok(Flow::Continue);
        };
        let failure = self.probe_refusal(failure);
        match failure.cause {
            Cause::NoAnswer => Err(failure.into()),
            Cause::Refused | Cause::NotFound => {
                run.write(|db| record(db, row, false))?;
                Ok(Flow::Continue)
            }
            _ => {
                self.set_mail(row, Mail::Due)?;
                Err(failure.into())
            }
        }
    }

    /// Where the draft is to be sent, if its provider e-mails only while finalising.
    pub(super) fn address_for_finalising(&self, sale: &SaleRow, row: &DocumentRow) -> JobResult<Option<String>> {
        let is_wanted = row.mail != Mail::None && self.run.company.policy().document.email;
        if !is_wanted || !self.provider.capabilities().emails_on_finalising {
            return Ok(None);
        }
        self.buyers_address(sale)
    }

    /// A draft is finalised only once, so sending the address again after a lost reply cannot give a second message.
    pub(super) fn finalise_and_email(&self, draft: &Draft, address: &str) -> JobResult<provider::Result<Finalised>> {
        self.set_mail(&draft.row, Mail::Sending)?;
        let answer = self.provider.finalise_and_email(&draft.shown, address);
        if answer.as_ref().is_err_and(|failure| failure.cause != Cause::NoAnswer) {
            self.set_mail(&draft.row, draft.row.mail)?;
        }
        Ok(answer)
    }

    fn buyers_address(&self, sale: &SaleRow) -> JobResult<Option<String>> {
        let (party, _) = buyer::party(&current::recent_sale(self.run.app, self.run.company, sale)?.buyer, None);
        Ok(party.email)
    }

    fn set_mail(&self, row: &DocumentRow, mail: Mail) -> JobResult<Flow> {
        self.run.write(|db| documents::set_mail(db, row.id, mail))?;
        Ok(Flow::Continue)
    }
}

/// The document stands without its message, so a refusal is no reason for review.
pub(super) fn record(db: &Db, row: &DocumentRow, was_emailed: bool) -> Result<()> {
    if !was_emailed {
        findings::open(db, &document::finding(row, FindingKind::EmailRefused, Args::new()))?;
        return documents::set_mail(db, row.id, Mail::None);
    }
    documents::set_mail(db, row.id, Mail::Sent)?;
    TimelineEvent::Emailed.entry().with("document", row.name()).add(db, row.sale_id)
}
