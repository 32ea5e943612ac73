//! The country that a sale is shipped to. The rest of the shipping address is not needed.

use super::wire::checkout::Session;
use super::wire::expanded;
use super::wire::invoice::Invoice;
use super::wire::payment::PaymentIntent;
use super::wire::tax::{AddressSource, CalculatedCustomer};

/// The customer's usual shipping address counts only where the sale has none of its own.
pub(super) fn of_invoice(invoice: &Invoice, session: Option<&Session>, intents: &[&PaymentIntent]) -> Option<String> {
    let own = invoice.shipping_details.country();
    own.or_else(|| intents.iter().find_map(|intent| of_intent(intent)))
        .or_else(|| invoice.customer_shipping.country())
        // A renewal's Session is the subscription's first, and the buyer may have moved since.
        .or_else(|| of_session(session?))
}

pub(super) fn of_payment(
    intent: &PaymentIntent,
    session: Option<&Session>,
    calculated: Option<&CalculatedCustomer>,
) -> Option<String> {
    session.and_then(of_session).or_else(|| of_intent(intent)).or_else(|| of_calculation(calculated?))
}

fn of_session(session: &Session) -> Option<String> {
    session.collected_information.shipping_details.country()
}

fn of_intent(intent: &PaymentIntent) -> Option<String> {
    intent.shipping.country().or_else(|| expanded(&intent.latest_charge)?.shipping.country())
}

fn of_calculation(customer: &CalculatedCustomer) -> Option<String> {
    if customer.address_source != Some(AddressSource::Shipping) {
        return None;
    }
    customer.address.country.to_uppercase()
}
