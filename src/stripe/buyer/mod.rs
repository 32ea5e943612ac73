//! Gathers what each of a sale's objects says of its buyer. `choice` makes one party of it.

mod choice;
mod fields;

use self::choice::Mention;
use self::fields::Field;
use super::wire::checkout::Session;
use super::wire::customer::{self as wire, CustomField, Customer, TaxExempt, TaxId};
use super::wire::invoice::Invoice;
use super::wire::payment::PaymentIntent;
use super::wire::tax::{AddressSource, CalculatedCustomer};
use super::wire::{Metadata, Text, expanded};
use super::{Result, Stripe};
use crate::fiscal::{Address, Buyer, GivenTaxId, Origin, Policy, TaxStatus};
use crate::net::Cause;

/// Objects are added in the order in which their tax ids count.
pub(super) struct BuyerBuilder<'a> {
    customer: Option<String>,
    policy: &'a Policy,
    mentions: Vec<Mention>,
    tax_status: Option<TaxStatus>,
    unread_numbers: Vec<(String, String)>,
}

impl<'a> BuyerBuilder<'a> {
    pub fn new(customer: Option<String>, policy: &'a Policy) -> Self {
        Self { customer, policy, mentions: Vec::new(), tax_status: None, unread_numbers: Vec::new() }
    }

    pub fn add_invoice(&mut self, invoice: &Invoice) {
        let mut mention = Mention::new(Origin::Invoice);
        mention.name = name(&invoice.customer_name);
        mention.email = invoice.customer_email.get();
        mention.address = address(&invoice.customer_address);
        add_typed_tax_id(&mut mention, &invoice.customer_tax_ids);
        self.read_custom_fields(&mut mention, &invoice.custom_fields);
        self.read_metadata(&mut mention, &invoice.metadata, Origin::Metadata);
        self.read_metadata(&mut mention, &invoice.parent.subscription_details.metadata, Origin::Metadata);
        self.mentions.push(mention);
        self.add_tax_status(invoice.customer_tax_exempt);
    }

    pub fn add_checkout(&mut self, session: &Session) {
        let details = &session.customer_details;
        let collected = &session.collected_information;
        let business_name = name(&details.business_name).or(name(&collected.business_name));
        let individual_name = name(&details.individual_name).or(name(&collected.individual_name));
        let mut mention = Mention::new(Origin::Checkout);
        mention.is_business_name = business_name.is_some();
        mention.name = business_name.or(individual_name).or(name(&details.name));
        mention.email = details.email.get();
        mention.address = address(&details.address);
        add_typed_tax_id(&mut mention, &details.tax_ids);
        self.read_custom_fields(&mut mention, &session.custom_fields);
        self.mentions.push(mention);
        self.add_sellers_notes(&session.metadata);
        self.add_tax_status(details.tax_exempt);
    }

    /// Whom Stripe Tax was told that the sale was to. It has no name.
    pub fn add_calculation(&mut self, customer: &CalculatedCustomer) {
        let mut mention = Mention::new(Origin::Calculation);
        if customer.address_source != Some(AddressSource::Shipping) {
            mention.address = address(&customer.address);
        }
        add_typed_tax_id(&mut mention, &customer.tax_ids);
        self.mentions.push(mention);
    }

    /// A PaymentIntent with its latest charge expanded.
    pub fn add_payment(&mut self, intent: &PaymentIntent) {
        self.add_sellers_notes(&intent.metadata);
        let mut mention = Mention::new(Origin::Charge);
        mention.email = intent.receipt_email.get();
        if let Some(charge) = expanded(&intent.latest_charge) {
            self.add_sellers_notes(&charge.metadata);
            let billing = &charge.billing_details;
            mention.name = name(&billing.name);
            mention.email = billing.email.get().or(mention.email);
            mention.address = address(&billing.address);
            if let Some(text) = billing.tax_id.get() {
                add_tax_id(&mut mention, GivenTaxId { text, issuer: None, origin: Origin::Charge });
            }
        }
        self.mentions.push(mention);
    }

    /// The live Customer comes last, and is read only when the sale does not name the whole party itself.
    pub fn finish(mut self, stripe: &Stripe) -> Result<Buyer> {
        let is_complete = self.mentions.first().is_some_and(Mention::is_complete);
        if !is_complete && let Some(id) = &self.customer {
            match stripe.get(&["customers", id], &[("expand[]", "tax_ids")]) {
                Ok(customer) => self.add_customer(&customer),
                Err(failure) if failure.cause == Cause::NotFound => {}
                // An Account that stands for the buyer may not be readable as a Customer.
                Err(failure) if failure.cause == Cause::Refused && id.starts_with("acct_") => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(Buyer {
            customer: self.customer,
            tax_status: self.tax_status.unwrap_or_default(),
            unread_numbers: self.unread_numbers,
            ..choice::one_party(&self.mentions)
        })
    }

    fn add_customer(&mut self, customer: &Customer) {
        let mut mention = Mention::new(Origin::Customer);
        mention.name = name(&customer.business_name).or(name(&customer.name)).or(name(&customer.individual_name));
        mention.email = customer.email.get();
        mention.address = address(&customer.address);
        if let Some(tax_ids) = &customer.tax_ids {
            add_typed_tax_id(&mut mention, &tax_ids.data);
        }
        self.read_metadata(&mut mention, &customer.metadata, Origin::Customer);
        self.mentions.push(mention);
        self.add_tax_status(customer.tax_exempt);
    }

    /// The seller writes a payment's metadata, so a tax id in it need not be that of the person who paid.
    fn add_sellers_notes(&mut self, metadata: &Metadata) {
        let mut mention = Mention::new(Origin::Metadata);
        self.read_metadata(&mut mention, metadata, Origin::Metadata);
        self.mentions.push(mention);
    }

    fn add_tax_status(&mut self, exempt: Option<TaxExempt>) {
        let status = match exempt {
            Some(TaxExempt::Exempt) => TaxStatus::Exempt,
            Some(TaxExempt::Reverse) => TaxStatus::ReverseCharge,
            Some(TaxExempt::Other) | None => TaxStatus::Taxable,
        };
        self.tax_status.get_or_insert(status);
    }

    fn read_custom_fields(&mut self, mention: &mut Mention, fields: &[CustomField]) {
        for field in fields {
            let Some(value) = field.text.value.get().or(field.numeric.value.get()).or(field.value.get()) else {
                continue;
            };
            let name = field.key.get().or(field.name.get()).unwrap_or_default();
            self.read_field(mention, Field { name, label: field.label.custom.get(), value }, Origin::CustomField);
        }
    }

    fn read_metadata(&mut self, mention: &mut Mention, metadata: &Metadata, origin: Origin) {
        for (name, value) in metadata.entries() {
            self.read_field(mention, Field { name, label: None, value }, origin);
        }
    }

    fn read_field(&mut self, mention: &mut Mention, field: Field, origin: Origin) {
        // Sellers have Stripe print their own NIF in a field of every invoice.
        if self.policy.is_own_nif(&field.value) {
            return;
        }
        if field.gives_tax_id(&self.policy.tax_id_fields) {
            add_tax_id(mention, GivenTaxId { text: field.value, issuer: None, origin });
        } else if let Some(number) = field.nine_digits() {
            self.unread_numbers.push((field.label.unwrap_or(field.name), number));
        }
    }
}

/// A dash or a full stop, typed to get past a form, is no name.
fn name(given: &Text) -> Option<String> {
    given.get().filter(|name| name.contains(char::is_alphanumeric))
}

fn address(given: &wire::Address) -> Address {
    let lines: Vec<&str> = [given.line1.as_str(), given.line2.as_str()].into_iter().flatten().collect();
    let street = if lines.is_empty() { None } else { Some(lines.join(", ")) };
    Address { street, postcode: given.postal_code.get(), city: given.city.get(), country: given.country.to_uppercase() }
}

fn add_tax_id(mention: &mut Mention, given: GivenTaxId) {
    if !fields::says_none(&given.text) {
        mention.tax_ids.push(given);
    }
}

/// Of several, the one that a Portuguese document needs.
fn add_typed_tax_id(mention: &mut Mention, ids: &[TaxId]) {
    let country = mention.address.country.as_deref();
    let filled = ids.iter().filter_map(|id| Some((id, id.value.get()?)));
    if let Some((id, text)) = filled.min_by_key(|(id, _)| preference(id, country)) {
        add_tax_id(mention, GivenTaxId { text, issuer: issuer(id), origin: mention.origin });
    }
}

/// The lowest is preferred.
fn preference(id: &TaxId, country: Option<&str>) -> u8 {
    let value = id.value.to_uppercase().unwrap_or_default();
    let is_of_country = country.is_some_and(|country| value.starts_with(country));
    match id.kind.as_str() {
        Some("eu_vat") if is_of_country => 0,
        Some("pt_nif") if country == Some("PT") => 1,
        Some("eu_vat") => 2,
        Some("pt_nif") => 3,
        _ => 4,
    }
}

/// The country that the id's type starts with, such as GB for `gb_vat`.
fn issuer(id: &TaxId) -> Option<String> {
    let prefix = id.kind.as_str()?.split('_').next()?.to_uppercase();
    if prefix.len() != 2 || prefix == "EU" {
        return None;
    }
    Some(prefix)
}
