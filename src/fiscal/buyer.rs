//! Who a document names: the buyer as Stripe has them, with any correction, checked.

use super::reason::Reasons;
use super::{Address, Buyer, BuyerCorrection, Reason, TaxId, exemptions, tax_id, text};

const MAX_NAME_CHARS: usize = 100;
const MAX_STREET_CHARS: usize = 200;
const MAX_POSTCODE_CHARS: usize = 20;
const MAX_CITY_CHARS: usize = 50;
const MAX_EMAIL_BYTES: usize = 254;

/// The buyer as a document shows them, cut to SAF-T's lengths. It lives in memory only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Party {
    /// Always present with a tax id. Without either, the document says "Consumidor Final".
    pub name: Option<String>,
    pub tax_id: Option<TaxId>,
    pub address: Address,
    pub email: Option<String>,
    /// Stripe's customer id.
    pub customer: Option<String>,
}

pub fn is_country_code(text: &str) -> bool {
    text.len() == 2 && text.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// The one form in which an e-mail address is hashed and compared.
pub fn email_key(email: &str) -> String {
    email.trim().to_lowercase()
}

/// One address, never a list: a provider would write to all of them.
fn is_one_address(email: &str) -> bool {
    if email.len() > MAX_EMAIL_BYTES || email.contains([' ', ',', ';', '<']) {
        return false;
    }
    let Some((user, host)) = email.split_once('@') else { return false };
    !user.is_empty() && host.contains('.') && !host.contains('@')
}

/// The party, and whether the tax id that was given passes its check.
pub fn party(buyer: &Buyer, correction: Option<&BuyerCorrection>) -> (Party, bool) {
    let correction = correction.cloned().unwrap_or_default();
    let country = correction.country.or_else(|| buyer.address.country.clone());
    let tax_id = if correction.final_consumer {
        Ok(None)
    } else if let Some(typed) = &correction.tax_id {
        TaxId::parse(typed, None, country.as_deref())
    } else if let Some(given) = &buyer.tax_id {
        TaxId::parse(&given.text, given.issuer.as_deref(), country.as_deref())
    } else {
        Ok(None)
    };
    let valid = tax_id.is_ok();
    let tax_id = tax_id.unwrap_or(None);
    let address = Address {
        street: text::field(buyer.address.street.as_deref(), MAX_STREET_CHARS),
        postcode: text::field(buyer.address.postcode.as_deref(), MAX_POSTCODE_CHARS),
        city: text::field(buyer.address.city.as_deref(), MAX_CITY_CHARS),
        country: country.or_else(|| tax_id.as_ref().map(|tax_id| tax_id.country.clone())),
    };
    let party = Party {
        name: text::field(correction.name.as_deref().or(buyer.name.as_deref()), MAX_NAME_CHARS),
        email: buyer.email.as_deref().map(email_key).filter(|email| is_one_address(email)),
        customer: buyer.customer.clone(),
        tax_id,
        address,
    };
    (party, valid)
}

/// What the document needs to know of the buyer, given its exemption codes.
pub(super) fn check(party: &Party, tax_id_valid: bool, codes: &[String], reasons: &mut Reasons) {
    if !tax_id_valid {
        reasons.add(Reason::TaxIdInvalid);
    }
    if party.tax_id.is_some() && party.name.is_none() {
        reasons.add(Reason::NameMissing);
    }
    let country = party.address.country.as_deref();
    for code in codes {
        let abroad = exemptions::rests_on_buyer_abroad(code);
        if abroad && country.is_none_or(|country| country == "PT") {
            reasons.add(Reason::CountryMissing { exemption: code.clone() });
        }
        let identified = party.tax_id.as_ref().is_some_and(|tax_id| !abroad || tax_id.country != "PT");
        if exemptions::is_reverse_charge(code) && country.is_none_or(tax_id::is_eu) && tax_id_valid && !identified {
            reasons.add(Reason::TaxIdMissing { exemption: code.clone() });
        }
    }
}
