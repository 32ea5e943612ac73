//! What shows whose sale it is. Stripe does not copy it between a sale's objects, so all of them are read.

use super::wire::checkout::Session;
use super::wire::invoice::Invoice;
use super::wire::payment::PaymentIntent;
use super::wire::{Feature, Metadata, Reference, id_of};

#[derive(Default)]
pub(super) struct Marks {
    /// The first Connect application that is named.
    pub application: Option<String>,
    pub metadata: Vec<(String, String)>,
    /// Stripe is the merchant of record.
    pub stripe_is_merchant: bool,
    /// A connected account is named as the merchant, the issuer, the one liable for the tax, or the one to be paid.
    pub names_another_account: bool,
}

impl Marks {
    pub fn of_invoice(invoice: &Invoice, session: Option<&Session>, intents: &[&PaymentIntent]) -> Self {
        let subscription = &invoice.parent.subscription_details;
        let mut marks = Self::default();
        marks.add(&invoice.application, &invoice.metadata, &invoice.managed_payments);
        marks.add(&subscription.application, &subscription.metadata, &subscription.managed_payments);
        marks.add_account(&invoice.on_behalf_of);
        marks.add_account(&invoice.issuer.account);
        marks.add_account(&invoice.automatic_tax.liability.account);
        marks.add_payments(session, intents);
        marks
    }

    pub fn of_payment(session: Option<&Session>, intent: &PaymentIntent) -> Self {
        let mut marks = Self::default();
        marks.add_payments(session, &[intent]);
        marks
    }

    fn add_payments(&mut self, session: Option<&Session>, intents: &[&PaymentIntent]) {
        if let Some(session) = session {
            // A session names no application.
            self.add(&None, &session.metadata, &session.managed_payments);
            self.add_account(&session.automatic_tax.liability.account);
        }
        for intent in intents {
            self.add(&intent.application, &intent.metadata, &intent.managed_payments);
            self.add_account(&intent.on_behalf_of);
            self.add_account(&intent.transfer_data.destination);
        }
    }

    fn add_account(&mut self, account: &Option<Reference>) {
        self.names_another_account |= id_of(account).is_some();
    }

    fn add(&mut self, application: &Option<Reference>, metadata: &Metadata, managed_payments: &Feature) {
        if self.application.is_none() {
            self.application = id_of(application);
        }
        self.metadata.extend(metadata.entries());
        self.stripe_is_merchant |= managed_payments.enabled;
    }
}
