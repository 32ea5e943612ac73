//! The way out that a person takes for each sale in the queue.

use faturista::actions::review;
use faturista::fiscal::lifecycle::{DocumentStep, SaleState, SaleStatus};
use faturista::fiscal::{BuyerCorrection, Decisions, Reason, Settlement};
use faturista::sandbox::HeldType;
use faturista::store::billing::sales::SaleRow;

use super::Accountant;
use crate::simulation::stage::ROLLBACKS;
use crate::simulation::trade::GERMAN_VAT_ID;
use crate::world::ACTOR;

impl Accountant<'_> {
    /// Takes the way out that the sale's first reason offers. False when it needs nobody.
    pub(super) fn attend(self, sale: &SaleRow) -> bool {
        let Some(reason) = sale.state.reasons().first() else { return self.finalise_draft(sale) };
        self.stage.trace(format_args!("{} waits as {reason:?}", sale.stripe_id));
        match reason {
            Reason::PaidDiffers { settlement: Settlement::Partial } => return false,
            Reason::PaidDiffers { .. } => self.issue_for_the_total(sale),
            Reason::InvoiceMissing | Reason::MaybeInvoicedElsewhere { .. } | Reason::Lookalike { .. } => {
                self.decide(sale, Decisions { not_invoiced_elsewhere: true, ..Decisions::default() });
            }
            Reason::TaxIdInvalid => {
                let buyer = Some(BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() });
                self.decide(sale, Decisions { buyer, ..Decisions::default() });
            }
            Reason::TaxIdMissing { .. } => {
                let buyer =
                    Some(BuyerCorrection { tax_id: Some(GERMAN_VAT_ID.to_owned()), ..BuyerCorrection::default() });
                self.decide(sale, Decisions { buyer, ..Decisions::default() });
            }
            // A company with no profile and the exemption of art. 53 is guarded as being under it.
            Reason::ThresholdCrossed { .. } => {
                let outside_thresholds = Some("Não conta para o limite".to_owned());
                self.decide(sale, Decisions { outside_thresholds, ..Decisions::default() });
            }
            Reason::PaymentConflict { .. } => self.take_payment(sale),
            // After a rollback, an invoice with a part payment's receipt can be adopted as one issued at payment.
            Reason::ReceiptMismatch { .. } if self.stage.has_happened(ROLLBACKS) => self.do_without_receipt(sale),
            // In Moloni, a credit note that comes before the receipt settles the invoice in its place.
            Reason::ProviderRefused if self.is_credited_without_receipt(sale) => self.do_without_receipt(sale),
            Reason::EmailUnknown => {
                let skipped = review::skip_follow_up(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
                self.did("do without the e-mail", &sale.stripe_id, skipped);
            }
            Reason::DraftDeleted | Reason::ReceiptUnknown | Reason::LinkUndone => self.confirm(sale),
            Reason::InvoiceCancelled { .. } => {
                self.replace(sale, Decisions::default());
            }
            Reason::IssuedMismatch { .. } => self.settle_mismatch(sale),
            _ => self.retry(sale),
        }
        true
    }

    fn do_without_receipt(self, sale: &SaleRow) {
        let skipped = review::skip_follow_up(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
        self.did("do without a receipt", &sale.stripe_id, skipped);
        self.truth().without_receipt.insert(sale.stripe_id.clone());
    }

    fn is_credited_without_receipt(self, sale: &SaleRow) -> bool {
        let Some(invoice) = self.invoice_at_provider(sale) else { return false };
        let is_credited = !self.truth().children(&invoice.id, HeldType::NC).is_empty();
        is_credited && matches!(sale.state, SaleState::FollowUpStuck(_))
    }

    fn take_payment(self, sale: &SaleRow) {
        let taken = review::take_payment(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
        if !self.did("take the payment", &sale.stripe_id, taken) {
            self.exclude(sale);
        }
    }

    fn settle_mismatch(self, sale: &SaleRow) {
        match self.invoice_at_provider(sale) {
            Some(invoice) if self.is_another_sales(sale, &invoice.id) => self.exclude(sale),
            Some(invoice) => {
                self.link(sale, &[invoice]);
            }
            None => {
                if !self.replace(sale, Decisions::default()) {
                    self.exclude(sale);
                }
            }
        }
    }

    fn is_another_sales(self, sale: &SaleRow, invoice: &str) -> bool {
        let sharers = self.truth().sold[&sale.stripe_id].covers.clone();
        let mut others = sharers.iter().filter(|id| **id != sale.stripe_id).filter_map(|id| self.sale(id));
        others.any(|other| self.is_shown(&other, invoice))
    }

    /// False unless the sale had a draft that waited for a person.
    fn finalise_draft(self, sale: &SaleRow) -> bool {
        if sale.status() != SaleStatus::Draft || self.invoice_at_provider(sale).is_some() {
            return false;
        }
        let documents = self.documents(sale);
        let Some(DocumentStep::Drafted { id }) = documents.open_invoice().map(|draft| &draft.step) else {
            return false;
        };
        if !self.books().finalise_by_hand(id) {
            return false;
        }
        self.stage.note("drafts finalised by hand", &sale.stripe_id);
        true
    }
}
