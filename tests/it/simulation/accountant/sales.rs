//! What a person does to a sale. The judge is told of each action that the product accepts.

use faturista::actions::{decisions, links, replace, review};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{AmountChoice, BuyerCorrection, Decisions};
use faturista::sandbox::{HeldDocument, HeldType};
use faturista::store::billing::sales::SaleRow;

use super::Accountant;
use crate::simulation::intentions::{Decided, Hold};
use crate::simulation::trade::NIFS;
use crate::world::ACTOR;

impl Accountant<'_> {
    /// Does anything at all, whatever the sale's state.
    pub fn interfere(self, sale: &SaleRow) {
        match self.stage.below(10) {
            0 | 1 => self.set_aside(sale),
            2 => self.cancel_and_perhaps_replace(sale),
            3 => self.delete_draft(sale),
            4 => self.cancel_receipt(sale),
            5 | 6 => self.correct_buyer(sale),
            7 => self.unlink(sale),
            _ => self.retry(sale),
        }
    }

    /// Excludes the sale or invoices it by hand, unless the provider shows an invoice for it.
    pub fn set_aside(self, sale: &SaleRow) {
        if self.stage.chance(0.5) {
            self.issue_by_hand(sale, 1 + self.stage.below(2));
        } else if self.lacks_an_invoice(sale) {
            self.exclude(sale);
        }
    }

    fn lacks_an_invoice(self, sale: &SaleRow) -> bool {
        self.can_trust_the_provider() && self.invoice_at_provider(sale).is_none()
    }

    /// Makes one or two invoices for the sale's total, and links them.
    pub fn issue_by_hand(self, sale: &SaleRow, count: usize) {
        if !self.lacks_an_invoice(sale) {
            return;
        }
        let total = self.truth().sold[&sale.stripe_id].euro_cents;
        let first = total / self.stage.one_of(&[2, 3]);
        let totals = if count == 1 { vec![total] } else { vec![first, total - first] };
        let mut invoices = Vec::new();
        for total in totals {
            // Dated today, it also takes the series past any draft of yesterday's.
            invoices.push(self.books().issue_by_hand(HeldType::FR, self.stage.today(), "", total, None));
        }
        for invoice in &invoices {
            self.truth().made_together.insert(invoice.id.clone(), ids(&invoices));
        }
        self.link(sale, &invoices);
    }

    pub(super) fn link(self, sale: &SaleRow, invoices: &[HeldDocument]) -> bool {
        let app = self.stage.desk();
        let company = app.company(sale.company_id).unwrap();
        let numbers: Vec<&str> = invoices.iter().filter_map(|invoice| invoice.number.as_deref()).collect();
        let links = links::read(&app, &company, sale, &numbers.join(", "));
        let linked = links.and_then(|links| links::link(&app, ACTOR, sale.id, Some(sale.version), links, false));
        let action = if invoices.len() == 1 { "link" } else { "link two invoices" };
        if !self.did(action, &sale.stripe_id, linked) {
            return false;
        }
        self.note(sale, |decided| decided.hold = Some(Hold::Linked(ids(invoices))));
        true
    }

    /// The linked invoices turn out to be another sale's.
    pub fn unlink(self, sale: &SaleRow) {
        let unlinked = links::unlink(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
        if self.did("unlink", &sale.stripe_id, unlinked) {
            self.note(sale, |decided| decided.hold = Some(Hold::AwaitsConfirmation));
        }
    }

    pub(super) fn exclude(self, sale: &SaleRow) {
        let excluded = review::exclude(&self.stage.desk(), ACTOR, sale.id, Some(sale.version), "Faturado noutro lado");
        if self.did("exclude", &sale.stripe_id, excluded) {
            self.note(sale, |decided| decided.hold = Some(Hold::Excluded));
        }
    }

    pub fn retry(self, sale: &SaleRow) {
        let retried = review::retry(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
        // Only a retry of a sale that is shown as skipped is meant to undo its exclusion.
        if self.did("retry", &sale.stripe_id, retried) && sale.status() == SaleStatus::Skipped {
            self.note(sale, |decided| decided.lift(&Hold::Excluded));
        }
    }

    pub(super) fn confirm(self, sale: &SaleRow) {
        let confirmed = review::confirm(&self.stage.desk(), ACTOR, sale.id, Some(sale.version));
        if self.did("confirm", &sale.stripe_id, confirmed) {
            self.note(sale, |decided| decided.lift(&Hold::AwaitsConfirmation));
        }
    }

    /// A decision does not stand for a confirmation.
    pub(super) fn decide(self, sale: &SaleRow, added: Decisions) {
        let decided = decisions::decide(&self.stage.desk(), ACTOR, sale.id, Some(sale.version), added.clone(), false);
        if self.did("decide", &sale.stripe_id, decided) {
            self.note_decisions(sale, &added);
        }
    }

    pub fn issue_for_the_total(self, sale: &SaleRow) {
        self.decide(sale, Decisions { amount: Some(AmountChoice::Total), ..Decisions::default() });
    }

    /// Corrects one field. A sale that has its invoice gets a replacement.
    pub fn correct_buyer(self, sale: &SaleRow) {
        let mut correction = BuyerCorrection::default();
        match self.stage.below(5) {
            0 | 1 => correction.tax_id = Some(self.stage.one_of(&NIFS).to_owned()),
            2 | 3 => correction.name = Some(format!("Nome Corrigido {}", self.stage.below(10))),
            _ => correction.final_consumer = true,
        }
        let added = Decisions { buyer: Some(correction), ..Decisions::default() };
        if !sale.state.has_invoice() {
            self.decide(sale, added);
        } else if self.cancel(sale) {
            self.replace(sale, added);
        }
    }

    pub fn cancel_and_perhaps_replace(self, sale: &SaleRow) {
        if self.cancel(sale) && self.stage.chance(0.5) {
            self.replace(sale, Decisions::default());
        }
    }

    /// Cancels the product's invoice at the provider, most often with its receipt.
    fn cancel(self, sale: &SaleRow) -> bool {
        let Some(invoice) = self.invoice_at_provider(sale) else { return false };
        let is_credited = !self.truth().children(&invoice.id, HeldType::NC).is_empty();
        if is_credited || !self.is_shown(sale, &invoice.id) {
            return false;
        }
        if self.stage.chance(0.8) {
            self.cancel_receipt(sale);
        }
        self.stage.note("invoices cancelled by hand", &invoice.reference);
        self.books().cancel_by_hand(&invoice.id)
    }

    fn cancel_receipt(self, sale: &SaleRow) {
        let Some(invoice) = self.invoice_at_provider(sale) else { return };
        let receipt = self.truth().children(&invoice.id, HeldType::RC).first().map(|receipt| receipt.id.clone());
        let Some(receipt) = receipt else { return };
        if self.is_shown(sale, &receipt) && self.books().cancel_by_hand(&receipt) {
            self.stage.note("receipts cancelled by hand", &invoice.reference);
        }
    }

    pub(super) fn is_shown(self, sale: &SaleRow, id: &str) -> bool {
        self.documents(sale).iter().any(|row| row.stands() && row.step.provider_id() == Some(id))
    }

    pub(super) fn replace(self, sale: &SaleRow, added: Decisions) -> bool {
        let app = self.stage.desk();
        let company = app.company(sale.company_id).unwrap();
        let replaced = replace::replace(&app, ACTOR, &company, sale, Some(sale.version), added.clone(), false);
        if !self.did("replace", &sale.stripe_id, replaced) {
            return false;
        }
        self.note(sale, |decided| decided.hold = None);
        self.note_decisions(sale, &Decisions { not_invoiced_elsewhere: true, ..added });
        true
    }

    pub fn delete_draft(self, sale: &SaleRow) {
        let documents = self.documents(sale);
        let Some(draft) = documents.iter().filter(|row| row.is_open()).find_map(|row| row.step.provider_id()) else {
            return;
        };
        if self.books().delete_by_hand(draft) {
            self.stage.note("drafts deleted by hand", &sale.stripe_id);
            // From now on the audit follows this sale.
            self.truth().intentions.about(&sale.stripe_id);
        }
    }

    fn note_decisions(self, sale: &SaleRow, added: &Decisions) {
        self.note(sale, |decided| decided.is_wanted |= added.not_invoiced_elsewhere);
        if added.not_invoiced_elsewhere {
            self.truth().intentions.undone.remove(&sale.stripe_id);
        }
        let Some(correction) = &added.buyer else { return };
        self.stage.note("buyers corrected", format_args!("{correction:?}"));
        self.truth().corrected.insert(sale.stripe_id.clone());
        self.note(sale, |decided| decided.correct(correction));
    }

    fn note(self, sale: &SaleRow, change: impl FnOnce(&mut Decided)) {
        change(self.truth().intentions.about(&sale.stripe_id));
    }
}

fn ids(documents: &[HeldDocument]) -> Vec<String> {
    documents.iter().map(|document| document.id.clone()).collect()
}
