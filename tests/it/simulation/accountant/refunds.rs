//! What a person does about a refund. They forget their own credit notes, until the product points one out.

use faturista::actions::credit_links::{self, IfDifferent};
use faturista::actions::credits::{self, Approved, Consent};
use faturista::app::{ActionError, ActionResult};
use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::CreditState;
use faturista::refusal::Refusal;
use faturista::sandbox::{HeldState, HeldType};
use faturista::store::billing::documents;
use faturista::store::billing::refunds::RefundRow;

use super::Accountant;
use crate::world::{ACTOR, MINUTE};

/// Each can meet one more objection.
const MAX_APPROVAL_TRIES: usize = 8;

impl Accountant<'_> {
    /// False when it needs nobody.
    pub(super) fn attend_refund(self, refund: &RefundRow) -> bool {
        if !refund.credit.awaits_approval() {
            return false;
        }
        self.stage.trace(format_args!("{} waits as {:?}", refund.stripe.id, refund.credit));
        let is_mismatch = refund.credit.reason().is_some_and(|reason| reason.code() == ReasonCode::ProviderMismatch);
        let gives_up = is_mismatch && self.stage.chance(0.5);
        if gives_up || !self.approve_or_link(refund) {
            self.dismiss(refund);
        }
        true
    }

    pub fn approve_if_proposed(self, refund: &RefundRow) {
        if refund.credit == CreditState::Proposed {
            self.approve_or_link(refund);
        }
    }

    pub(super) fn interfere_with_refund(self, refund: &RefundRow) {
        if refund.credit == CreditState::Dismissed {
            let reopened = credits::reopen(&self.stage.desk(), ACTOR, refund.id, Some(refund.version));
            self.did("reopen", &refund.stripe.id, reopened);
        } else if self.stage.chance(0.4) {
            self.dismiss(refund);
        } else {
            self.approve_or_link(refund);
        }
    }

    /// Credits a proposed refund at the provider, and tells the product nothing. It moves the clock.
    pub fn credit_by_hand(self, refund: &RefundRow) {
        let is_plain = refund.credit == CreditState::Proposed && refund.stripe.currency == "eur";
        if !is_plain || !self.can_trust_the_provider() {
            return;
        }
        let documents = self.stage.read(|db| documents::of_sale(db, refund.sale_id.unwrap()));
        let has_draft = documents.iter().any(|row| row.is_open());
        let Some(invoice) = documents.standing_invoices().find_map(|row| row.step.provider_id()) else { return };
        if has_draft || !self.can_credit(refund, invoice) {
            return;
        }
        let amount = refund.stripe.amount.0;
        let note = self.books().issue_by_hand(HeldType::NC, self.stage.today(), "", amount, Some(invoice));
        self.truth().meant_for.insert(note.id, refund.stripe.id.clone());
        self.stage.note("credit notes made by hand", &refund.stripe.id);
        // Nothing can find a note before the provider's search shows it.
        self.stage.clock.advance(MINUTE);
    }

    fn can_credit(self, refund: &RefundRow, invoice: &str) -> bool {
        let truth = self.truth();
        let held = &truth.held[invoice];
        let credited: i64 = truth.children(invoice, HeldType::NC).iter().map(|note| note.total).sum();
        let has_room = credited + refund.stripe.amount.0 <= held.total;
        held.state == HeldState::Final && has_room && truth.notes_for(&refund.stripe.id, invoice).is_empty()
    }

    /// Answers each of the product's objections truthfully.
    fn approve_or_link(self, refund: &RefundRow) -> bool {
        let mut consent = Consent::default();
        for _ in 0..MAX_APPROVAL_TRIES {
            let approved = credits::approve(&self.stage.desk(), ACTOR, refund.id, Some(refund.version), &consent);
            match &approved {
                Err(ActionError::Refused(Refusal::CreditedByHand { number })) if self.is_meant_for(refund, number) => {
                    return self.link_note(refund, number);
                }
                Err(ActionError::Refused(Refusal::CreditedByHand { number })) => {
                    consent.unrelated_notes.push(number.clone())
                }
                Err(ActionError::Refused(Refusal::CreditShortfall { .. })) => consent.accept_shortfall = true,
                _ => return self.note_approval(refund, &consent, approved),
            }
        }
        false
    }

    fn note_approval(self, refund: &RefundRow, consent: &Consent, approved: ActionResult<Approved>) -> bool {
        let id = &refund.stripe.id;
        if matches!(approved, Ok(Approved::Queued)) {
            let mut truth = self.truth();
            truth.intentions.approved.insert(id.clone());
            truth.refunds.get_mut(id).unwrap().may_fall_short |= consent.accept_shortfall;
        }
        self.did("approve", id, approved)
    }

    fn is_meant_for(self, refund: &RefundRow, number: &str) -> bool {
        let truth = self.truth();
        let note = truth.held.values().find(|held| held.number.as_deref() == Some(number));
        note.is_some_and(|note| truth.meant_for.get(&note.id) == Some(&refund.stripe.id))
    }

    fn link_note(self, refund: &RefundRow, number: &str) -> bool {
        let app = self.stage.desk();
        let company = app.company(refund.company_id).unwrap();
        let linked =
            credit_links::link(&app, ACTOR, &company, refund.id, Some(refund.version), number, IfDifferent::Refuse);
        self.did("link a credit note", &refund.stripe.id, linked)
    }

    fn dismiss(self, refund: &RefundRow) {
        let dismissed = credits::dismiss(&self.stage.desk(), ACTOR, refund.id, Some(refund.version), "Teste");
        if self.did("dismiss", &refund.stripe.id, dismissed) {
            self.truth().intentions.approved.remove(&refund.stripe.id);
        }
    }
}
