//! A person who works the queue, and now and then interferes. They look at the provider before they vouch for it.

use faturista::actions::credits::Consent;
use faturista::actions::decisions;
use faturista::actions::links;
use faturista::actions::{credits, replace, review};
use faturista::app::{ActionError, ActionResult};
use faturista::fiscal::lifecycle::CreditStatus;
use faturista::fiscal::lifecycle::DocumentStep;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{AmountChoice, BuyerCorrection, Decisions, ReasonCode};
use faturista::fiscal::{Reason, Settlement};
use faturista::sandbox::{Books, HeldDocument, HeldType};
use faturista::store::billing::documents::{self, DocumentRow};
use faturista::store::billing::refunds::{self, RefundRow};
use faturista::store::billing::sales::{self, SaleRow};
use faturista::store::review::findings::{self, FindingKind};

use super::stage::Stage;
use crate::world::{ACTOR, MINUTE};

#[derive(Clone, Copy)]
pub struct Accountant<'a> {
    pub stage: &'a Stage,
    pub firm: usize,
}

impl Accountant<'_> {
    /// Acts on the very sale or refund that a job is working on.
    pub fn race(self, subject: &str) {
        self.stage.add("actions racing a job", 1);
        if let Some(sale) = self.sale(subject) {
            self.interfere(&sale);
        } else if let Some(refund) = self.refund(subject) {
            self.decide_refund(&refund, true);
        }
    }

    /// Looks at one recent sale, whatever its state, and at one refund.
    pub fn wander(self) {
        let (sales, refunds) = self.known();
        if let Some(sale) = self.stage.pick(&sales[sales.len().saturating_sub(8)..]) {
            self.interfere(&sale);
        }
        if let Some(refund) = self.stage.pick(&refunds) {
            self.decide_refund(&refund, true);
        }
    }

    /// Deals with each thing that waits for a person, and says how many did.
    pub fn work_the_queue(self) -> usize {
        let (sales, refunds) = self.known();
        let waiting = sales.iter().filter(|sale| self.attend(sale)).count();
        waiting + refunds.iter().filter(|refund| self.decide_refund(refund, false)).count()
    }

    fn known(self) -> (Vec<SaleRow>, Vec<RefundRow>) {
        let (mut sales, mut refunds) = (Vec::new(), Vec::new());
        self.stage.read(|db| {
            sales::each_of_company(db, Stage::company_id(self.firm), |sale| {
                refunds.extend(refunds::of_sale(db, sale.id)?);
                sales.push(sale);
                Ok(())
            })
        });
        (sales, refunds)
    }

    fn sale(self, id: &str) -> Option<SaleRow> {
        self.stage.read(|db| sales::find(db, Stage::company_id(self.firm), id))
    }

    fn refund(self, id: &str) -> Option<RefundRow> {
        self.stage.read(|db| refunds::find(db, Stage::company_id(self.firm), id))
    }

    fn books(&self) -> &dyn Books {
        &*self.stage.sellers[self.firm].books
    }

    fn documents(self, sale: &SaleRow) -> Vec<DocumentRow> {
        self.stage.read(|db| documents::of_sale(db, sale.id)).iter().cloned().collect()
    }

    /// The invoice that the provider shows for any of the sale's payments.
    fn invoice_at_provider(self, sale: &SaleRow) -> Option<HeldDocument> {
        self.stage.watch();
        self.stage.judge.lock().firms[self.firm].invoice_for(&sale.stripe_id).cloned()
    }

    /// Whether it was done. An action may be refused or meet a fault, and nothing else.
    fn did<T>(self, action: &str, subject: &str, result: ActionResult<T>) -> bool {
        match &result {
            Ok(_) => self.stage.note(&format!("actions: {action}"), subject),
            Err(error @ (ActionError::Refused(_) | ActionError::Upstream(_))) => {
                self.stage.note("actions refused or failed", format_args!("{action} {subject}: {error}"));
            }
            Err(error) => self.stage.judge.lock().breach = Some(format!("{action} {subject} broke: {error:#}")),
        }
        result.is_ok()
    }

    fn interfere(self, sale: &SaleRow) {
        let (app, id, seen) = (self.stage.desk(), &sale.stripe_id, Some(sale.version));
        // A request from before a rollback may still be on its way, and no person can see that.
        let is_calm = app.now() > self.stage.process.lock().rolled_back_at + MINUTE;
        match (self.stage.below(6), self.invoice_at_provider(sale)) {
            (0, None) if is_calm => _ = self.did("exclude", id, review::exclude(&app, ACTOR, sale.id, seen, "Teste")),
            (1, None) if is_calm => self.issue_by_hand(sale),
            (2, Some(invoice)) if sale.status() == SaleStatus::Issued => self.cancel(sale, &invoice),
            (3, _) => {
                let draft =
                    self.documents(sale).into_iter().find(|row| row.is_open() && row.step.provider_id().is_some());
                if draft.is_some_and(|draft| self.books().delete_by_hand(draft.provider_id().unwrap())) {
                    self.stage.note("drafts deleted by hand", id);
                }
            }
            _ => _ = self.did("retry", id, review::retry(&app, ACTOR, sale.id, seen)),
        }
    }

    fn issue_by_hand(self, sale: &SaleRow) {
        let total = self.stage.judge.lock().firms[self.firm].sold[&sale.stripe_id].euro_cents;
        let today = self.stage.desk().now().in_tz("Europe/Lisbon").unwrap().date();
        // Dated today, it also takes the series past any draft of yesterday's.
        self.link(sale, &self.books().issue_by_hand(HeldType::FR, today, "", total, None));
    }

    fn link(self, sale: &SaleRow, document: &HeldDocument) -> bool {
        let app = self.stage.desk();
        let company = app.company(sale.company_id).unwrap();
        let links = links::read(&app, &company, sale, document.number.as_ref().unwrap());
        let linked = links.and_then(|links| links::link(&app, ACTOR, sale.id, Some(sale.version), links, false));
        self.did("link", &sale.stripe_id, linked)
    }

    fn cancel(self, sale: &SaleRow, invoice: &HeldDocument) {
        let is_credited = !self.stage.judge.lock().firms[self.firm].children(&invoice.id, HeldType::NC).is_empty();
        let is_shown = self.documents(sale).iter().any(|row| row.step.provider_id() == Some(&invoice.id));
        if is_shown && !is_credited && self.books().cancel_by_hand(&invoice.id) {
            self.stage.note("invoices cancelled by hand", &invoice.reference);
            self.stage.watch();
            self.replace(sale);
        }
    }

    fn replace(self, sale: &SaleRow) -> bool {
        let app = self.stage.desk();
        let company = app.company(sale.company_id).unwrap();
        let replaced = replace::replace(&app, ACTOR, &company, sale, Some(sale.version), Decisions::default(), false);
        self.did("replace", &sale.stripe_id, replaced)
    }

    /// Takes the way out that the sale's first reason offers. False when it needs nobody.
    fn attend(self, sale: &SaleRow) -> bool {
        let (app, id, seen) = (self.stage.desk(), &sale.stripe_id, Some(sale.version));
        let decide =
            |decisions| self.did("decide", id, decisions::decide(&app, ACTOR, sale.id, seen, decisions, false));
        let exclude = || self.did("exclude", id, review::exclude(&app, ACTOR, sale.id, seen, "Faturado noutra venda"));
        let Some(reason) = sale.state.reasons().first() else {
            return self.attend_outside_review(sale);
        };
        _ = match reason.code() {
            ReasonCode::PaidDiffers if *reason == Reason::PaidDiffers { settlement: Settlement::Partial } => {
                return false;
            }
            ReasonCode::PaidDiffers => decide(Decisions { amount: Some(AmountChoice::Total), ..Decisions::default() }),
            ReasonCode::InvoiceMissing => decide(Decisions { not_invoiced_elsewhere: true, ..Decisions::default() }),
            ReasonCode::TaxIdInvalid => {
                let buyer = Some(BuyerCorrection { final_consumer: true, ..BuyerCorrection::default() });
                decide(Decisions { buyer, ..Decisions::default() })
            }
            ReasonCode::PaymentConflict => {
                self.did("take the payment", id, review::take_payment(&app, ACTOR, sale.id, seen)) || exclude()
            }
            ReasonCode::OutcomeUnknown if *reason == Reason::EmailUnknown => {
                self.did("confirm", id, review::skip_follow_up(&app, ACTOR, sale.id, seen))
            }
            ReasonCode::DraftDeleted | ReasonCode::OutcomeUnknown => {
                self.did("confirm", id, review::confirm(&app, ACTOR, sale.id, seen))
            }
            ReasonCode::InvoiceCancelled => self.replace(sale),
            ReasonCode::ProviderMismatch => match self.invoice_at_provider(sale) {
                Some(invoice) => self.link(sale, &invoice) || exclude(),
                None => self.replace(sale) || exclude(),
            },
            _ => self.did("retry", id, review::retry(&app, ACTOR, sale.id, seen)),
        };
        true
    }

    fn attend_outside_review(self, sale: &SaleRow) -> bool {
        let found = self.stage.read(|db| findings::of_sale(db, sale.id));
        if found.iter().any(|finding| finding.kind == FindingKind::DocumentCancelled) {
            self.replace(sale);
            return true;
        }
        let Some(draft) = self.documents(sale).into_iter().find(|row| row.is_open() && !row.finalise) else {
            return false;
        };
        let is_ready = sale.status() == SaleStatus::Draft && matches!(draft.step, DocumentStep::Drafted { .. });
        if is_ready
            && self.invoice_at_provider(sale).is_none()
            && self.books().finalise_by_hand(draft.provider_id().unwrap())
        {
            self.stage.note("drafts finalised by hand", &sale.stripe_id);
            return true;
        }
        false
    }

    /// False when it needs nobody.
    fn decide_refund(self, refund: &RefundRow, on_a_whim: bool) -> bool {
        let (app, id, seen) = (self.stage.desk(), &refund.stripe.id, Some(refund.version));
        let dismiss = || self.did("dismiss", id, credits::dismiss(&app, ACTOR, refund.id, seen, "Teste"));
        let approve = || {
            self.stage.judge.lock().firms[self.firm].approved.insert(id.clone());
            self.did("approve", id, credits::approve(&app, ACTOR, refund.id, seen, &Consent::default()))
        };
        _ = match refund.credit.status() {
            CreditStatus::Dismissed if on_a_whim => {
                self.did("reopen", id, credits::reopen(&app, ACTOR, refund.id, seen))
            }
            _ if on_a_whim && self.stage.chance(0.4) => dismiss(),
            CreditStatus::Review if refund.credit.reason().unwrap().code() == ReasonCode::ProviderMismatch => dismiss(),
            CreditStatus::Proposed | CreditStatus::Review => approve() || dismiss(),
            _ if on_a_whim => approve(),
            _ => return false,
        };
        true
    }
}
