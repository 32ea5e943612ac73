//! A Stripe invoice as a sale. Only its payments show that money moved.

use serde_json::Value;

use super::buyer::Gathering;
use super::payment::{is_managed, method};
use super::{Result, Stripe, cents, id_of, items, metadata, required, tax, time};
use crate::fiscal::{Buyer, Cents, Line, Origin, Payment, Sale, Settlement, Source};
use crate::net::text;

pub struct Invoice {
    /// `None` until something of it is paid.
    pub sale: Option<Sale>,
    pub subscription: Option<String>,
    /// It starts a subscription, and the Checkout Session that it may have come from is not visible yet.
    pub may_gain_checkout: bool,
}

impl Stripe {
    pub fn invoice(&self, id: &str, tax_id_fields: &[String]) -> Result<Invoice> {
        let invoice = self.get(&["invoices", id], &[])?;
        let details = &invoice["parent"]["subscription_details"];
        let subscription = id_of(&details["subscription"]);
        let query = [("invoice", id), ("expand[]", "data.payment.payment_intent.latest_charge")];
        let mut links = self.list(&["invoice_payments"], &query)?;
        links.retain(|link| link["status"] == "paid");
        links.reverse();
        let is_paid = invoice["status"] == "paid";
        if !is_paid && links.is_empty() {
            return Ok(Invoice { sale: None, subscription, may_gain_checkout: false });
        }

        let mut payments: Vec<Payment> = links.iter().filter_map(|link| payment(link, &invoice)).collect();
        count_overpayment(&mut payments, &invoice);
        let intents: Vec<&Value> = links.iter().map(|link| &link["payment"]["payment_intent"]).collect();
        let through_checkout = match (&subscription, payments.iter().find(|payment| payment.attached_later)) {
            (Some(subscription), _) => Some(("subscription", subscription.as_str())),
            (None, payment) => payment.or(payments.first()).map(|payment| ("payment_intent", payment.id.as_str())),
        };
        // Stripe copies neither a session's custom fields nor its metadata to the invoice.
        let session = through_checkout.map(|filter| self.checkout_session(filter)).transpose()?.unwrap_or_default();
        let buyer = self.invoice_buyer(&invoice, &session, &intents, tax_id_fields)?;
        let may_gain_checkout = session.is_null() && invoice["billing_reason"] == "subscription_create";
        let last_payment = links.iter().filter_map(|link| time(&link["status_transitions"]["paid_at"])).max();
        let paid_at = required(time(&invoice["status_transitions"]["paid_at"]).or(last_payment), "time of payment")?;
        let related = || [&invoice, details, &session].into_iter().chain(intents.iter().copied());
        let sale = Sale {
            id: id.to_owned(),
            source: Source::Invoice,
            live: invoice["livemode"] == true,
            currency: required(text(&invoice["currency"]), "currency")?,
            total: required(invoice["total"].as_i64().map(Cents), "total")?,
            tax: sum(newest(&invoice, "total_taxes", "total_tax_amounts")),
            lines: self.invoice_lines(id, &invoice)?,
            settlement: settlement(&invoice, links.len() > payments.len(), !payments.is_empty()),
            arose_at: paid_at,
            paid_at: Some(paid_at),
            paid_at_origin: Origin::Invoice,
            finalised_at: time(&invoice["status_transitions"]["finalized_at"]),
            subscription: subscription.clone(),
            application: related().find_map(|object| id_of(&object["application"])),
            metadata: related().flat_map(metadata).collect(),
            stripe_is_merchant: related().any(is_managed),
            awaits_invoice: false,
            buyer,
            payments,
        };
        Ok(Invoice { sale: Some(sale), subscription, may_gain_checkout })
    }

    /// `session` is null without one.
    fn invoice_buyer(
        &self,
        invoice: &Value,
        session: &Value,
        intents: &[&Value],
        tax_id_fields: &[String],
    ) -> Result<Buyer> {
        let mut found = Gathering::new(&invoice["customer"], tax_id_fields);
        found.details(
            &invoice["customer_name"],
            &invoice["customer_email"],
            &invoice["customer_address"],
            Origin::Invoice,
        );
        found.tax_ids(&invoice["customer_tax_ids"], Origin::Invoice);
        found.custom_fields(&invoice["custom_fields"]);
        found.metadata(invoice, Origin::Metadata);
        found.metadata(&invoice["parent"]["subscription_details"], Origin::Metadata);
        found.checkout(session);
        intents.iter().for_each(|intent| found.payment(intent));
        found.finish(self)
    }

    fn invoice_lines(&self, id: &str, invoice: &Value) -> Result<Vec<Line>> {
        let exempt = &invoice["customer_tax_exempt"];
        let line = |entry: &Value| {
            let taxes = newest(entry, "taxes", "tax_amounts");
            Ok(Line {
                id: text(&entry["id"]),
                description: text(&entry["description"]),
                quantity: entry["quantity"].as_i64().unwrap_or(1),
                gross: gross(entry, taxes),
                taxes: self.taxes(taxes, exempt)?,
                product: id_of(&entry["pricing"]["price_details"]["product"]),
            })
        };
        let entries = self.whole(&invoice["lines"], &["invoices", id, "lines"])?;
        let mut lines = entries.iter().map(line).collect::<Result<Vec<_>>>()?;
        lines.extend(self.shipping(invoice, &["invoices", id], exempt)?);
        tax::flag_failed_automatic_tax(invoice, &mut lines);
        Ok(lines)
    }
}

/// Stripe can send a field under both its names. They are never added together.
fn newest<'a>(object: &'a Value, name: &str, former_name: &str) -> &'a Value {
    object.get(name).unwrap_or(&object[former_name])
}

fn sum(entries: &Value) -> Cents {
    items(entries).iter().map(|entry| cents(&entry["amount"])).sum()
}

/// What a line of an invoice or of a credit note comes to, after discounts and with tax.
pub(super) fn gross(line: &Value, taxes: &Value) -> Cents {
    let total = |entries: &Value, counts: fn(&&Value) -> bool| -> Cents {
        items(entries).iter().filter(counts).map(|entry| cents(&entry["amount"])).sum()
    };
    // The pre-tax credits repeat the discounts.
    let credits = total(&line["pretax_credit_amounts"], |credit| credit["type"] != "discount");
    let added_tax = total(taxes, |tax| tax["tax_behavior"] != "inclusive" && tax["inclusive"] != true);
    cents(&line["amount"]) - sum(&line["discount_amounts"]) - credits + added_tax
}

/// `None` for a payment that was only recorded in Stripe, not made through it.
fn payment(link: &Value, invoice: &Value) -> Option<Payment> {
    let intent = &link["payment"]["payment_intent"];
    let its_own = link["is_default"] == true
        && id_of(&intent["customer"]) == id_of(&invoice["customer"])
        && time(&intent["created"]) >= time(&invoice["created"]);
    Some(Payment {
        id: id_of(intent).or_else(|| id_of(&link["payment"]["charge"]))?,
        amount: cents(&link["amount_paid"]),
        method: method(intent),
        attached_later: !its_own,
        begun_at: time(&intent["created"]),
    })
}

/// A payment's link may show only the part that the invoice needed.
fn count_overpayment(payments: &mut [Payment], invoice: &Value) {
    let shown = payments.iter().map(|payment| payment.amount).sum::<Cents>() - cents(&invoice["amount_due"]);
    if let Some(last) = payments.last_mut() {
        last.amount += (cents(&invoice["amount_overpaid"]) - shown.max(Cents::ZERO)).max(Cents::ZERO);
    }
}

fn settlement(invoice: &Value, has_recorded_payment: bool, has_payment: bool) -> Settlement {
    let credited = !cents(&invoice["pre_payment_credit_notes_amount"]).is_zero();
    // `starting_balance` has been seen to read 0 although credit was used.
    let due_differs = invoice["amount_due"] != invoice["total"];
    let unexplained = !has_payment && cents(&invoice["amount_due"]).is_positive();
    if invoice["status"] != "paid" {
        Settlement::Partial
    } else if has_recorded_payment || unexplained || cents(&invoice["amount_paid_off_stripe"]).is_positive() {
        Settlement::OutsideStripe
    } else if credited {
        Settlement::CreditNote
    } else if due_differs {
        Settlement::CustomerBalance
    } else {
        Settlement::Payments
    }
}
