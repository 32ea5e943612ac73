//! An FT's receipt. It has no draft and no key, so it is never repeated blindly: it is looked for, and if that is
//! inconclusive a person is asked.

use anyhow::Result;
use jiff::civil::Date;

use super::{Flow, Issuer};
use crate::fiscal::receipts::Invoiced;
use crate::fiscal::{Cents, Document, DocumentKind, DocumentState, PaymentMethod, Reason, calendar, receipts};
use crate::net::Cause;
use crate::provider::Receipt;
use crate::queue::Next;
use crate::store::billing::documents::{self, DocumentRow, NewDocument};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::{document_changes, terms};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};
use crate::transitions::{consequences, document, follow_ups};
use crate::words;
use crate::work::JobResult;

/// A receipt that is to be made.
pub(super) struct DueReceipt<'a> {
    pub amount: Cents,
    pub method: PaymentMethod,
    /// The one payment that it is for, with its day. `None` when it pays the whole invoice.
    pub payment: Option<(&'a str, Date)>,
}

impl Issuer<'_> {
    pub(super) fn issue_receipt(&self, sale: &SaleRow, invoice: &DocumentRow) -> JobResult<Flow> {
        let documents = self.run.read(|db| documents::of_sale(db, sale.id))?;
        let in_doubt = documents.receipt_in_doubt(invoice.id);
        if in_doubt.is_none() && !self.run.company.policy().document.receipt {
            self.run.write(|db| documents::set_wants_receipt(db, invoice.id, false))?;
            return Ok(Flow::Continue);
        }
        if let Some(until) = self.search_reliable_at(in_doubt, sale.arose_at)? {
            return Ok(Self::wait_until(until));
        }
        let Some(shown) = self.read_standing(invoice)? else { return Ok(Flow::Continue) };
        let amount = receipts::total(Invoiced { payable: shown.payable(), amount: invoice.amount }, invoice.amount);
        let mut receipts = self.provider.receipts(&shown)?;
        receipts.retain(|receipt| receipt.state == DocumentState::Final);

        let Some(first) = receipts.first() else {
            return match in_doubt {
                Some(_) => self.stop(invoice, Reason::ReceiptUnknown),
                None => {
                    let plan = self.run.read(|db| documents::plan(db, invoice.id))?;
                    let method = plan.map(|plan| plan.method).unwrap_or_default();
                    self.create_receipt(invoice, &shown, &DueReceipt { amount, method, payment: None })
                }
            };
        };
        if receipts.iter().map(|receipt| receipt.total).sum::<Cents>() != amount {
            let document = first.number.clone().unwrap_or_else(|| first.id.clone());
            return self.stop(invoice, Reason::ReceiptMismatch { document });
        }
        self.run.write(|db| adopt_receipts(db, invoice, in_doubt, &receipts))?;
        Ok(Flow::Continue)
    }

    /// A receipt takes its payment's day or its invoice's date, unless its own series has moved past that.
    fn receipt_date(&self, invoice: &DocumentRow, shown: &Document, due: &DueReceipt) -> Result<Date> {
        let company = self.run.company;
        let day = due.payment.map_or(shown.date, |(_, paid_on)| paid_on.max(shown.date));
        let name = company.policy().series_name(day.year()).unwrap_or_default();
        let key = SeriesKey { name, kind: DocumentKind::RC, ..SeriesKey::of(invoice) };
        let reached = self.run.read(|db| series_dates::get(db, &key))?;
        if due.payment.is_some() {
            return Ok(calendar::document_date(day, company.today(), reached, false));
        }
        Ok(if reached > Some(day) { company.today() } else { day })
    }

    pub(super) fn create_receipt(&self, invoice: &DocumentRow, shown: &Document, due: &DueReceipt) -> JobResult<Flow> {
        let company = self.run.company;
        let date = self.receipt_date(invoice, shown, due)?;
        let series = match company.policy().series_for(self.catalog, DocumentKind::RC, date) {
            Ok(series) => series,
            Err(reason) => {
                company.forget_catalog();
                return self.stop(invoice, reason);
            }
        };
        let reference = due.payment.map_or(invoice.reference.as_str(), |(payment, _)| payment);
        let order = Receipt { reference, series: &series, date, amount: due.amount, method: due.method };

        if let Some(until) = self.day_begins_at(date)? {
            return Ok(Self::wait_until(until));
        }
        if self.run.settings_have_changed()? {
            return Ok(Flow::End(Next::Keep));
        }
        let new = NewDocument {
            reference: reference.to_owned(),
            series: series.name.clone(),
            date,
            total: due.amount,
            ..follow_ups::new_receipt(invoice)
        };
        let row = self.run.write(|db| documents::insert(db, &new))?;

        // The irreversible call.
        let answer = self.provider.create_receipt(shown, &order);

        match answer {
            Ok(receipt) => self.run.write(|db| {
                self.end_quota_problem(db)?;
                save_receipt(db, row.id, &receipt, TimelineEvent::Issued)?;
                report_other_series(db, row.id, &receipt, &series.name)?;
                match due.payment {
                    Some((payment, _)) => terms::set_handled(db, invoice.sale_id, payment, invoice.id),
                    None => documents::set_wants_receipt(db, invoice.id, false),
                }
            })?,
            Err(failure) if failure.cause == Cause::NoAnswer => return Err(failure.into()),
            Err(failure) => return self.forget_refused(&row, failure),
        }
        Ok(Flow::Continue)
    }

    pub(super) fn stop(&self, row: &DocumentRow, reason: Reason) -> JobResult<Flow> {
        self.run.write(|db| consequences::stop_owner(db, row, reason, ""))?;
        Ok(Flow::Continue)
    }
}

/// The receipts that the provider shows pay the invoice in full. The first stands for the one that we asked for.
fn adopt_receipts(db: &Db, invoice: &DocumentRow, in_doubt: Option<&DocumentRow>, receipts: &[Document]) -> Result<()> {
    if let Some(row) = in_doubt {
        document_changes::discard(db, row.id)?;
    }
    let known = documents::of_sale(db, invoice.sale_id)?;
    let mut has_own = known.receipts_of(invoice.id).any(|row| row.stands() && !row.by_hand);
    for receipt in receipts {
        if known.receipts_of(invoice.id).any(|row| row.step.provider_id() == Some(&receipt.id)) {
            continue;
        }
        let row = documents::insert(db, &NewDocument { by_hand: has_own, ..follow_ups::new_receipt(invoice) })?;
        save_receipt(db, row.id, receipt, TimelineEvent::Adopted)?;
        has_own = true;
    }
    documents::set_wants_receipt(db, invoice.id, false)
}

pub(super) fn save_receipt(db: &Db, id: DocumentId, receipt: &Document, how: TimelineEvent) -> Result<()> {
    let row = document::save_issued(db, id, &Document { tax: Cents::ZERO, ..receipt.clone() }, None)?;
    how.entry().with("document", row.name()).add(db, row.sale_id)
}

/// A receipt has no draft, so its series can be checked only once it is issued.
fn report_other_series(db: &Db, id: DocumentId, receipt: &Document, wanted: &str) -> Result<()> {
    if receipt.series.as_deref().is_none_or(|series| series == wanted) {
        return Ok(());
    }
    let row = documents::get(db, id)?;
    let args = words::args([("document", &row.name()), ("series", &wanted)]);
    findings::open(db, &document::finding(&row, FindingKind::ReceiptSeriesDiffers, args))
}
