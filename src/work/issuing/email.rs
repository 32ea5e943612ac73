//! Having the provider e-mail an issued document. It cannot be asked whether it did, so a message is never repeated.

use super::{Flow, Issuer};
use crate::fiscal::{Reason, buyer};
use crate::net::Cause;
use crate::queue::Next;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::review::findings::{self, FindingKind};
use crate::transitions::document;
use crate::words::Args;
use crate::work::{JobResult, planning};

impl Issuer<'_> {
    pub(super) fn send_email(&self, sale: &SaleRow, row: &DocumentRow) -> JobResult<Flow> {
        let run = self.run;
        if row.mail == Mail::Sending {
            return self.stop(row, Reason::EmailUnknown);
        }
        if !run.company.policy().document.email {
            return self.set_mail(row, Mail::None);
        }
        let Some(shown) = self.read_standing(row)? else { return Ok(Flow::Continue) };
        let (party, _) = buyer::party(&planning::recent_sale(run.app, run.company, sale)?.buyer, None);
        let Some(address) = party.email else { return self.set_mail(row, Mail::None) };
        if run.settings_have_changed()? {
            return Ok(Flow::End(Next::Keep));
        }
        self.set_mail(row, Mail::Sending)?;

        // The irreversible call.
        let answer = self.provider.email(&shown, &address);

        let Err(failure) = answer else {
            run.write(|db| {
                documents::set_mail(db, row.id, Mail::Sent)?;
                TimelineEvent::Emailed.entry().with("document", row.name()).add(db, sale.id)
            })?;
            return Ok(Flow::Continue);
        };
        let failure = self.probe_refusal(failure);
        match failure.cause {
            Cause::NoAnswer => Err(failure.into()),
            // The document stands without it, so this is no reason for review.
            Cause::Refused | Cause::NotFound => {
                run.write(|db| findings::open(db, &document::finding(row, FindingKind::EmailRefused, Args::new())))?;
                self.set_mail(row, Mail::None)
            }
            _ => {
                self.set_mail(row, Mail::Due)?;
                Err(failure.into())
            }
        }
    }

    fn set_mail(&self, row: &DocumentRow, mail: Mail) -> JobResult<Flow> {
        self.run.write(|db| documents::set_mail(db, row.id, mail))?;
        Ok(Flow::Continue)
    }
}
