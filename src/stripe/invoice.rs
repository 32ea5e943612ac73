//! A Stripe invoice as a sale. Only its payments show that money moved.

use jiff::Timestamp;
use rust_decimal::Decimal;

use super::buyer::BuyerBuilder;
use super::marks::Marks;
use super::payment::{SessionOf, charge_id, method};
use super::wire::checkout::Session;
use super::wire::customer::TaxExempt;
use super::wire::invoice::{
    self as wire, BillingReason, CollectionMethod, InvoiceLine, InvoicePayment, InvoicePaymentStatus, InvoiceStatus,
    PretaxCredit, PretaxCreditKind,
};
use super::wire::payment::PaymentIntent;
use super::wire::tax::{TaxAmount, WithAutomaticTax};
use super::wire::{Amount, expanded, id_of, required, unusable};
use super::{Result, Stripe, destination, shipping, tax};
use crate::fiscal::{
    BilledPeriod, Buyer, Cents, Line, Origin, Payment, Policy, Sale, Settlement, Source, Terms, TermsStatus,
};
use crate::net::Cause;

const MAX_REVISIONS: usize = 20;

pub struct Invoice {
    /// `None` until something of it is paid or, for one on terms, until it is finalised.
    pub sale: Option<Sale>,
    pub subscription: Option<String>,
    /// It starts a subscription, and the Checkout Session that it may have come from is not visible yet.
    pub may_gain_checkout: bool,
}

impl Stripe {
    pub fn invoice(&self, id: &str, policy: &Policy) -> Result<Invoice> {
        let invoice: wire::Invoice = self.get(&["invoices", id], &[])?;
        let subscription = id_of(&invoice.parent.subscription_details.subscription);
        let links = self.paid_links(id)?;
        // It may mean paid, so the job fails where a person sees it.
        if matches!(invoice.status, None | Some(InvoiceStatus::Other)) && links.is_empty() {
            return Err(unusable("status"));
        }
        let is_unpaid = invoice.status != Some(InvoiceStatus::Paid) && links.is_empty();
        if is_unpaid && sent_at(&invoice).is_none() {
            return Ok(Invoice { sale: None, subscription, may_gain_checkout: false });
        }

        let payments = payments(&invoice, &links)?;
        let intents: Vec<&PaymentIntent> =
            links.iter().filter_map(|link| expanded(&link.payment.payment_intent)).collect();
        // Stripe copies neither a session's custom fields nor its metadata to the invoice.
        let session = self.invoice_session(subscription.as_deref(), &payments)?;
        let buyer = self.invoice_buyer(&invoice, session.as_ref(), &intents, policy)?;
        let paid_at = if is_unpaid { None } else { Some(paid_at(&invoice, &links)?) };
        let lines = self.invoice_lines(id, &invoice)?;
        let marks = Marks::of_invoice(&invoice, session.as_ref(), &intents);
        let sale = Sale {
            id: id.to_owned(),
            other_ids: intents.iter().filter_map(|intent| charge_id(intent)).chain(invoice.number.get()).collect(),
            source: Source::Invoice,
            live: invoice.livemode,
            currency: invoice.currency.clone(),
            total: invoice.total,
            tax: sum(invoice.total_taxes()),
            uses_stripe_tax: self.uses_stripe_tax(&invoice, subscription.as_deref(), &lines)?,
            declared_tax: None,
            shipped_to: destination::of_invoice(&invoice, session.as_ref(), &intents),
            lines,
            settlement: settlement(&invoice, &links, &payments),
            terms: terms(&invoice, &links, &payments, paid_at),
            arose_at: required(paid_at.or(sent_at(&invoice)), "status_transitions.finalized_at")?,
            paid_at,
            paid_at_origin: Origin::Invoice,
            finalised_at: invoice.status_transitions.finalized_at,
            first_issued_at: self.first_issued_at(&invoice)?,
            subscription: subscription.clone(),
            application: marks.application,
            metadata: marks.metadata,
            stripe_is_merchant: marks.stripe_is_merchant,
            is_for_another_account: marks.names_another_account,
            awaits_invoice: false,
            buyer,
            payments,
        };
        let starts_subscription = invoice.billing_reason == Some(BillingReason::SubscriptionCreate);
        Ok(Invoice { sale: Some(sale), subscription, may_gain_checkout: starts_subscription && session.is_none() })
    }

    /// When Stripe Tax gives up on a subscription, only the subscription is sure to say so.
    /// That matters only to lines without tax data, so it is read only for them.
    fn uses_stripe_tax(&self, invoice: &wire::Invoice, subscription: Option<&str>, lines: &[Line]) -> Result<bool> {
        if invoice.automatic_tax.was_wanted() {
            return Ok(true);
        }
        let lacks_tax_data = lines.iter().any(|line| line.taxes.is_empty() && !line.gross.is_zero());
        let Some(id) = subscription else { return Ok(false) };
        if !lacks_tax_data {
            return Ok(false);
        }
        match self.get::<WithAutomaticTax>(&["subscriptions", id], &[]) {
            Ok(subscription) => Ok(subscription.automatic_tax.disabled_reason.as_str().is_some()),
            Err(failure) if failure.cause == Cause::NotFound => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// The earliest date of issue of the invoice, and of those that it revises.
    fn first_issued_at(&self, invoice: &wire::Invoice) -> Result<Option<Timestamp>> {
        let mut times = vec![invoice.status_transitions.finalized_at, invoice.effective_at];
        let mut revised = revised_invoice(invoice);
        for _ in 0..MAX_REVISIONS {
            let Some(id) = revised else { break };
            let earlier: wire::Invoice = self.get(&["invoices", &id], &[])?;
            times.extend([earlier.status_transitions.finalized_at, earlier.effective_at]);
            revised = revised_invoice(&earlier);
        }
        Ok(times.into_iter().flatten().min())
    }

    /// Oldest first.
    fn paid_links(&self, invoice: &str) -> Result<Vec<InvoicePayment>> {
        let query = [("invoice", invoice), ("expand[]", "data.payment.payment_intent.latest_charge")];
        let mut links: Vec<InvoicePayment> = self.list(&["invoice_payments"], &query)?;
        if links.iter().any(|link| matches!(link.status, None | Some(InvoicePaymentStatus::Other))) {
            return Err(unusable("invoice_payment.status"));
        }
        links.retain(|link| link.status == Some(InvoicePaymentStatus::Paid));
        links.reverse();
        Ok(links)
    }

    /// The Checkout Session that the invoice came from, if any.
    fn invoice_session(&self, subscription: Option<&str>, payments: &[Payment]) -> Result<Option<Session>> {
        if let Some(subscription) = subscription {
            return self.checkout_session(SessionOf::Subscription(subscription));
        }
        let attached = payments.iter().find(|payment| payment.attached_later);
        let Some(payment) = attached.or(payments.first()) else {
            return Ok(None);
        };
        self.checkout_session(SessionOf::Payment(&payment.id))
    }

    fn invoice_buyer(
        &self,
        invoice: &wire::Invoice,
        session: Option<&Session>,
        intents: &[&PaymentIntent],
        policy: &Policy,
    ) -> Result<Buyer> {
        let customer = id_of(&invoice.customer).or_else(|| id_of(&invoice.customer_account));
        let mut buyer = BuyerBuilder::new(customer, policy);
        buyer.add_invoice(invoice);
        if let Some(session) = session {
            buyer.add_checkout(session);
        }
        for intent in intents {
            buyer.add_payment(intent);
        }
        buyer.finish(self)
    }

    fn invoice_lines(&self, id: &str, invoice: &wire::Invoice) -> Result<Vec<Line>> {
        let exempt = invoice.customer_tax_exempt;
        let fetched: Vec<InvoiceLine>;
        let entries = match &invoice.lines {
            Some(embedded) if !embedded.has_more => &embedded.data,
            // An embedded list stops at ten entries.
            _ => {
                fetched = self.list(&["invoices", id, "lines"], &[])?;
                &fetched
            }
        };
        let mut lines = Vec::new();
        let mut waived = Vec::new();
        for entry in entries {
            if entry.taxes().iter().any(|tax| tax.is_inclusive() && tax.amount.is_zero()) {
                waived.push(lines.len());
            }
            lines.push(Line {
                id: Some(entry.id.clone()),
                description: self.line_description(entry)?,
                quantity: quantity(entry),
                gross: gross(entry.amount, &entry.discount_amounts, &entry.pretax_credit_amounts, entry.taxes()),
                taxes: self.line_taxes(entry.taxes(), exempt)?,
                product: id_of(&entry.pricing.price_details.product),
                period: billed_period(entry),
            });
        }
        shipping::add(&mut lines, self.shipping(invoice.shipping_cost.as_ref(), &["invoices", id], exempt)?);
        if matches!(exempt, Some(TaxExempt::Exempt | TaxExempt::Reverse)) {
            tax::remove_waived_tax(&mut lines, &waived, invoice.total);
        }
        Ok(lines)
    }

    fn line_description(&self, line: &InvoiceLine) -> Result<Option<String>> {
        match (line.description.get(), id_of(&line.pricing.price_details.product)) {
            (None, Some(product)) => self.product_name(&product),
            (own, _) => Ok(own),
        }
    }
}

fn revised_invoice(invoice: &wire::Invoice) -> Option<String> {
    id_of(&invoice.from_invoice.as_ref()?.invoice)
}

fn billed_period(line: &InvoiceLine) -> Option<BilledPeriod> {
    let period = BilledPeriod { start: line.period.start?, end: line.period.end? };
    (line.parent.is_subscription() && period.start < period.end).then_some(period)
}

fn quantity(line: &InvoiceLine) -> Decimal {
    match line.quantity_decimal {
        Some(exact) => exact.0.normalize(),
        None => line.quantity.unwrap_or(1).into(),
    }
}

fn sum(entries: &[Amount]) -> Cents {
    entries.iter().map(|entry| entry.amount).sum()
}

/// What a line of an invoice or of a credit note comes to, after discounts and with tax.
pub(super) fn gross(amount: Cents, discounts: &[Amount], credits: &[PretaxCredit], taxes: &[TaxAmount]) -> Cents {
    // The pre-tax credits repeat the discounts.
    let other_credits = credits.iter().filter(|credit| credit.kind != Some(PretaxCreditKind::Discount));
    let credited: Cents = other_credits.map(|credit| credit.amount).sum();
    let added_tax: Cents = taxes.iter().filter(|tax| !tax.is_inclusive()).map(|tax| tax.amount).sum();
    amount - sum(discounts) - credited + added_tax
}

/// When the invoice became paid or, while it is open, when its last payment came.
fn paid_at(invoice: &wire::Invoice, links: &[InvoicePayment]) -> Result<Timestamp> {
    let last_payment = links.iter().filter_map(|link| link.status_transitions.paid_at).max();
    required(invoice.status_transitions.paid_at.or(last_payment), "status_transitions.paid_at")
}

/// The payments made through Stripe, without those that were only recorded in it.
fn payments(invoice: &wire::Invoice, links: &[InvoicePayment]) -> Result<Vec<Payment>> {
    let mut payments = Vec::new();
    for link in links {
        let Some(id) = id_of(&link.payment.payment_intent).or_else(|| id_of(&link.payment.charge)) else {
            continue;
        };
        let intent = expanded(&link.payment.payment_intent);
        payments.push(Payment {
            id,
            amount: required(link.amount_paid, "invoice_payment.amount_paid")?,
            method: intent.map(method).unwrap_or_default(),
            attached_later: !was_made_for(invoice, link),
            begun_at: intent.and_then(|intent| intent.created),
            paid_at: link.status_transitions.paid_at,
        });
    }
    add_overpayment(&mut payments, invoice);
    Ok(payments)
}

fn was_made_for(invoice: &wire::Invoice, link: &InvoicePayment) -> bool {
    let Some(intent) = expanded(&link.payment.payment_intent) else {
        return false;
    };
    link.is_default && id_of(&intent.customer) == id_of(&invoice.customer) && intent.created >= invoice.created
}

/// A payment's link may show only the part that the invoice needed.
fn add_overpayment(payments: &mut [Payment], invoice: &wire::Invoice) {
    let paid: Cents = payments.iter().map(|payment| payment.amount).sum();
    let shown = (paid - invoice.amount_due).max(Cents::ZERO);
    let not_shown = (invoice.amount_overpaid - shown).max(Cents::ZERO);
    if let Some(last) = payments.last_mut() {
        last.amount += not_shown;
    }
}

fn settlement(invoice: &wire::Invoice, links: &[InvoicePayment], payments: &[Payment]) -> Settlement {
    if invoice.status != Some(InvoiceStatus::Paid) {
        return Settlement::Partial;
    }
    settlement_so_far(invoice, links, payments)
}

fn settlement_so_far(invoice: &wire::Invoice, links: &[InvoicePayment], payments: &[Payment]) -> Settlement {
    let is_paid = invoice.status == Some(InvoiceStatus::Paid);
    let has_recorded_payment = links.len() > payments.len();
    let paid_without_payment = is_paid && payments.is_empty() && invoice.amount_due.is_positive();
    let paid_off_stripe = invoice.amount_paid_off_stripe.is_some_and(Cents::is_positive);
    if has_recorded_payment || paid_without_payment || paid_off_stripe {
        return Settlement::OutsideStripe;
    }
    if !invoice.pre_payment_credit_notes_amount.is_zero() {
        return Settlement::CreditNote;
    }
    // `starting_balance` has been seen to read 0 although credit was used.
    if invoice.amount_due != invoice.total {
        return Settlement::CustomerBalance;
    }
    Settlement::Payments
}

/// When an invoice on terms was finalised. `None` for a draft, and for one that Stripe charges by itself.
fn sent_at(invoice: &wire::Invoice) -> Option<Timestamp> {
    if invoice.collection_method != Some(CollectionMethod::SendInvoice) {
        return None;
    }
    invoice.status_transitions.finalized_at
}

fn terms(
    invoice: &wire::Invoice,
    links: &[InvoicePayment],
    payments: &[Payment],
    paid_at: Option<Timestamp>,
) -> Option<Terms> {
    let finalised_at = sent_at(invoice)?;
    let (status, ended_at) = match invoice.status {
        Some(InvoiceStatus::Paid) => (TermsStatus::Paid, paid_at),
        Some(InvoiceStatus::Void) => (TermsStatus::Void, invoice.status_transitions.voided_at.or(Some(finalised_at))),
        Some(InvoiceStatus::Uncollectible) => (TermsStatus::WrittenOff, None),
        _ => (TermsStatus::Open, None),
    };
    // The payments are read after the invoice, so they can show one that it does not count yet.
    let paid: Cents = payments.iter().map(|payment| payment.amount).sum();
    let remaining = invoice.amount_remaining.min(invoice.amount_due - paid).max(Cents::ZERO);
    Some(Terms {
        status,
        finalised_at,
        due_at: invoice.due_date,
        ended_at,
        outstanding: if ended_at.is_some() { Cents::ZERO } else { remaining },
        settlement: settlement_so_far(invoice, links, payments),
        at_finalisation: false,
    })
}
