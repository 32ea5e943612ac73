//! A person who works the queue, and now and then interferes. They look at the provider before they vouch for it.

mod queue;
mod refunds;
mod sales;

use faturista::app::{ActionError, ActionResult};
use faturista::sandbox::{Books, HeldDocument};
use faturista::store::billing::refunds::RefundRow;
use faturista::store::billing::sale_documents::SaleDocuments;
use faturista::store::billing::sales::SaleRow;
use faturista::store::billing::{self, documents};
use parking_lot::MappedMutexGuard;

use super::judge::Truth;
use super::stage::Stage;
use crate::world::MINUTE;

const RECENT_SALES: usize = 8;

#[derive(Clone, Copy)]
pub struct Accountant<'a> {
    pub stage: &'a Stage,
    pub firm: usize,
}

impl<'a> Accountant<'a> {
    /// Acts on the very sale or refund that a job is working on.
    pub fn race(self, subject: &str) {
        self.stage.add("actions racing a job", 1);
        if let Some(sale) = self.sale(subject) {
            self.interfere(&sale);
        } else if let Some(refund) = self.refund(subject) {
            self.interfere_with_refund(&refund);
        }
    }

    /// Looks at one recent sale, whatever its state, and at one refund.
    pub fn wander(self) {
        let (sales, refunds) = self.known();
        if let Some(sale) = self.stage.pick(&sales[sales.len().saturating_sub(RECENT_SALES)..]) {
            self.interfere(&sale);
        }
        let Some(refund) = self.stage.pick(&refunds) else { return };
        if self.stage.chance(0.3) {
            self.credit_by_hand(&refund);
        } else {
            self.interfere_with_refund(&refund);
        }
    }

    /// Deals with each thing that waits for a person, and says how many did.
    pub fn work_the_queue(self) -> usize {
        let (sales, refunds) = self.known();
        let mut waiting = 0;
        for sale in &sales {
            waiting += usize::from(self.attend(sale));
        }
        for refund in &refunds {
            waiting += usize::from(self.attend_refund(refund));
        }
        waiting
    }

    pub fn sale(self, id: &str) -> Option<SaleRow> {
        self.stage.read(|db| billing::sales::find(db, Stage::company_id(self.firm), id))
    }

    pub fn refund(self, id: &str) -> Option<RefundRow> {
        self.stage.read(|db| billing::refunds::find(db, Stage::company_id(self.firm), id))
    }

    fn known(self) -> (Vec<SaleRow>, Vec<RefundRow>) {
        let mut sales = Vec::new();
        let mut refunds = Vec::new();
        self.stage.read(|db| {
            billing::sales::each_of_company(db, Stage::company_id(self.firm), |sale| {
                refunds.extend(billing::refunds::of_sale(db, sale.id)?);
                sales.push(sale);
                Ok(())
            })
        });
        (sales, refunds)
    }

    fn books(self) -> &'a dyn Books {
        &*self.stage.sellers[self.firm].books
    }

    /// With all that the provider holds by now.
    fn truth(self) -> MappedMutexGuard<'a, Truth> {
        self.stage.watch();
        self.stage.truth(self.firm)
    }

    fn documents(self, sale: &SaleRow) -> SaleDocuments {
        self.stage.read(|db| documents::of_sale(db, sale.id))
    }

    /// The product's invoice that the provider shows for any of the sale's payments.
    pub fn invoice_at_provider(self, sale: &SaleRow) -> Option<HeldDocument> {
        self.truth().invoice_for(&sale.stripe_id).cloned()
    }

    /// A request from before a rollback may still be on its way, and no person can see that.
    fn can_trust_the_provider(self) -> bool {
        let rolled_back_at = self.stage.process.lock().rolled_back_at;
        self.stage.clock.now() > rolled_back_at + MINUTE
    }

    /// Whether it was done. An action may be refused or meet a fault, and nothing else.
    fn did<T>(self, action: &str, subject: &str, result: ActionResult<T>) -> bool {
        match &result {
            Ok(_) => self.stage.note(&format!("actions: {action}"), subject),
            Err(error @ (ActionError::Refused(_) | ActionError::Upstream(_))) => {
                self.stage.note("actions refused or failed", format_args!("{action} {subject}: {error}"));
            }
            Err(error) => self.stage.judge.lock().report(format!("{action} {subject} broke: {error:#}")),
        }
        result.is_ok()
    }
}
