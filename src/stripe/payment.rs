//! A PaymentIntent: whether an invoice owns it, and otherwise the sale that it is, with its Checkout Session's lines.

use jiff::Timestamp;

use super::buyer::BuyerBuilder;
use super::calculation::Basket;
use super::marks::Marks;
use super::wire::checkout::{LineItem, Session};
use super::wire::invoice::{InvoicePayment, InvoicePaymentStatus};
use super::wire::payment::{Card, Funding, IntentStatus, MethodKind, PaymentIntent};
use super::wire::{expanded, id_of, required};
use super::{Result, Stripe, destination, shipping, tax};
use crate::fiscal::{Buyer, Cents, Line, Origin, Payment, PaymentMethod, Policy, Sale, Source, TaxStatus};

pub enum Owner {
    /// The money has not come.
    Nobody,
    Invoices(Vec<String>),
    /// As far as can be told now: a payment can be attached to an invoice at any time.
    Itself(Box<Standalone>),
}

pub struct Standalone {
    intent: PaymentIntent,
    session: Option<Session>,
}

/// What a Checkout Session leads to.
pub struct Checkout {
    pub payment: Option<String>,
    pub invoice: Option<String>,
    pub subscription: Option<String>,
    pub client_reference_id: Option<String>,
}

/// The id by which to look for a Checkout Session.
pub(super) enum SessionOf<'a> {
    Payment(&'a str),
    Subscription(&'a str),
}

impl Standalone {
    pub fn has_checkout(&self) -> bool {
        self.session.is_some()
    }

    /// An invoice's own PaymentIntent always has a customer, so such a one deserves a longer wait.
    pub fn has_customer(&self) -> bool {
        self.customer().is_some()
    }

    fn customer(&self) -> Option<String> {
        id_of(&self.intent.customer).or_else(|| id_of(&self.intent.customer_account))
    }

    /// Checkout is to make an invoice, or the payment reads like a subscription's. A reason to wait, never a key.
    pub fn awaits_invoice(&self) -> bool {
        if let Some(session) = &self.session {
            return session.invoice_creation.enabled;
        }
        let order = self.intent.payment_details.order_reference.as_str();
        let names_invoice = order.is_some_and(super::is_invoice);
        let description = self.intent.description.as_str();
        names_invoice || matches!(description, Some("Subscription creation" | "Subscription update"))
    }

    /// When the money came, short of the event that says so. A delayed method's charge starts days before it.
    pub fn charged_at(&self) -> Option<Timestamp> {
        let charge = expanded(&self.intent.latest_charge)?;
        let credited_at = expanded(&charge.balance_transaction).map(|transaction| transaction.created);
        charge.created.max(credited_at)
    }

    fn source(&self) -> Source {
        if self.has_checkout() { Source::Checkout } else { Source::PaymentIntent }
    }

    fn total(&self) -> Result<Cents> {
        match &self.session {
            Some(session) => required(session.amount_total, "checkout_session.amount_total"),
            None => Ok(self.intent.amount_received),
        }
    }

    /// Checkout's own total where it gives one, so that the lines can be checked against it.
    fn tax(&self, lines: &[Line]) -> Cents {
        match self.session.as_ref().and_then(|session| session.total_details.as_ref()) {
            Some(totals) => totals.amount_tax,
            None => lines.iter().map(Line::tax).sum(),
        }
    }
}

impl Stripe {
    /// The invoices that a PaymentIntent pays, or is to pay.
    pub fn invoices_of(&self, payment: &str) -> Result<Vec<String>> {
        let query = [("payment[type]", "payment_intent"), ("payment[payment_intent]", payment)];
        let mut links: Vec<InvoicePayment> = self.list(&["invoice_payments"], &query)?;
        links.retain(|link| link.status != Some(InvoicePaymentStatus::Canceled));
        Ok(links.iter().filter_map(|link| id_of(&link.invoice)).collect())
    }

    pub fn owner_of(&self, payment: &str) -> Result<Owner> {
        let invoices = self.invoices_of(payment)?;
        if !invoices.is_empty() {
            return Ok(Owner::Invoices(invoices));
        }
        let standalone = self.standalone(payment)?;
        // It may mean paid, so the job fails where a person sees it.
        if matches!(standalone.intent.status, None | Some(IntentStatus::Other)) {
            return Err(super::wire::unusable("status"));
        }
        if standalone.intent.status != Some(IntentStatus::Succeeded) {
            return Ok(Owner::Nobody);
        }
        if let Some(invoice) = standalone.session.as_ref().and_then(|session| id_of(&session.invoice)) {
            return Ok(Owner::Invoices(vec![invoice]));
        }
        Ok(Owner::Itself(Box::new(standalone)))
    }

    pub(super) fn standalone(&self, payment: &str) -> Result<Standalone> {
        let intent = self.get(&["payment_intents", payment], &[("expand[]", "latest_charge.balance_transaction")])?;
        let session = self.checkout_session(SessionOf::Payment(payment))?;
        Ok(Standalone { intent, session })
    }

    /// The oldest, if there are several.
    pub(super) fn checkout_session(&self, of: SessionOf) -> Result<Option<Session>> {
        let filter = match of {
            SessionOf::Payment(id) => ("payment_intent", id),
            SessionOf::Subscription(id) => ("subscription", id),
        };
        let mut sessions = self.list(&["checkout", "sessions"], &[filter])?;
        Ok(sessions.pop())
    }

    pub fn checkout(&self, id: &str) -> Result<Checkout> {
        let session: Session = self.get(&["checkout", "sessions", id], &[])?;
        Ok(Checkout {
            payment: id_of(&session.payment_intent),
            invoice: id_of(&session.invoice),
            subscription: id_of(&session.subscription),
            client_reference_id: session.client_reference_id.get(),
        })
    }

    pub fn standalone_sale(&self, standalone: &Standalone, policy: &Policy) -> Result<Sale> {
        let Standalone { intent, session } = standalone;
        let total = standalone.total()?;
        let basket = match session {
            Some(session) => self.checkout_basket(session)?,
            None => self.bare_payment_basket(intent)?,
        };
        let buyer = self.standalone_buyer(standalone, &basket, policy)?;
        let mut lines = basket.lines;
        if buyer.tax_status == TaxStatus::ReverseCharge && !basket.uses_stripe_tax {
            for line in lines.iter_mut().filter(|line| line.taxes.is_empty()) {
                line.taxes.push(tax::reverse_charge());
            }
        }
        let charged_at = required(standalone.charged_at(), "latest_charge.created")?;
        let marks = Marks::of_payment(session.as_ref(), intent);
        let payment = Payment {
            id: intent.id.clone(),
            amount: intent.amount_received,
            method: method(intent),
            ..Payment::default()
        };
        Ok(Sale {
            id: intent.id.clone(),
            other_ids: session.iter().map(|session| session.id.clone()).chain(charge_id(intent)).collect(),
            source: standalone.source(),
            live: intent.livemode,
            currency: intent.currency.clone(),
            total,
            tax: standalone.tax(&lines),
            uses_stripe_tax: basket.uses_stripe_tax,
            declared_tax: intent.amount_details.tax.total_tax_amount,
            lines,
            buyer,
            shipped_to: destination::of_payment(intent, session.as_ref(), basket.customer.as_ref()),
            payments: vec![payment],
            arose_at: charged_at,
            paid_at: Some(charged_at),
            paid_at_origin: Origin::Charge,
            application: marks.application,
            metadata: marks.metadata,
            stripe_is_merchant: marks.stripe_is_merchant,
            is_for_another_account: marks.names_another_account,
            awaits_invoice: standalone.awaits_invoice(),
            ..Sale::default()
        })
    }

    fn standalone_buyer(&self, standalone: &Standalone, basket: &Basket, policy: &Policy) -> Result<Buyer> {
        let mut buyer = BuyerBuilder::new(standalone.customer(), policy);
        if let Some(session) = &standalone.session {
            buyer.add_checkout(session);
        }
        if let Some(customer) = &basket.customer {
            buyer.add_calculation(customer);
        }
        buyer.add_payment(&standalone.intent);
        buyer.finish(self)
    }

    fn checkout_basket(&self, session: &Session) -> Result<Basket> {
        let exempt = session.customer_details.tax_exempt;
        let items: Vec<LineItem> =
            self.list(&["checkout", "sessions", &session.id, "line_items"], &[("expand[]", "data.taxes")])?;
        let mut lines = Vec::new();
        for item in items {
            lines.push(Line {
                id: Some(item.id),
                description: item.description.get(),
                quantity: item.quantity.unwrap_or(1).into(),
                gross: item.amount_total,
                taxes: self.line_taxes(&item.taxes, exempt)?,
                product: expanded(&item.price).and_then(|price| id_of(&price.product)),
                period: None,
            });
        }
        let path = ["checkout", "sessions", &session.id];
        shipping::add(&mut lines, self.shipping(session.shipping_cost.as_ref(), &path, exempt)?);
        Ok(Basket { lines, uses_stripe_tax: session.automatic_tax.was_wanted(), customer: None })
    }
}

/// Of a PaymentIntent with its latest charge expanded.
pub(super) fn charge_id(intent: &PaymentIntent) -> Option<String> {
    expanded(&intent.latest_charge)?.id.get()
}

/// Of a PaymentIntent with its latest charge expanded.
pub(super) fn method(intent: &PaymentIntent) -> PaymentMethod {
    let Some(charge) = expanded(&intent.latest_charge) else {
        return PaymentMethod::Other;
    };
    let details = &charge.payment_method_details;
    match details.kind {
        Some(MethodKind::Card) => card_method(&details.card),
        Some(MethodKind::CardPresent) => card_method(&details.card_present),
        Some(MethodKind::Multibanco) => PaymentMethod::Multibanco,
        Some(MethodKind::MbWay) => PaymentMethod::MbWay,
        Some(MethodKind::SepaDebit | MethodKind::BacsDebit | MethodKind::UsBankAccount) => PaymentMethod::DirectDebit,
        Some(MethodKind::CustomerBalance | MethodKind::SepaCreditTransfer) => PaymentMethod::Transfer,
        Some(MethodKind::Other) | None => PaymentMethod::Other,
    }
}

fn card_method(card: &Card) -> PaymentMethod {
    match card.funding {
        Some(Funding::Debit) => PaymentMethod::DebitCard,
        Some(Funding::Other) | None => PaymentMethod::CreditCard,
    }
}
