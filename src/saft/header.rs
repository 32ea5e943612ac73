//! Whose file it is and which days it covers.

use jiff::civil::Date;
use serde::Serialize;

use super::Result;
use super::xml::{self, Tag, Xml};
use crate::fiscal::tax_id;
use crate::refusal::Refusal;

/// Accounts, receipts and transport documents.
const BASES_WITHOUT_SALES: [&str; 3] = ["C", "R", "T"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Header {
    pub tax_id: String,
    pub from: Date,
    pub to: Date,
}

impl Header {
    /// It is the root's first child.
    pub(super) fn read(xml: &mut Xml) -> Result<Self> {
        if xml.child()? != Some(Tag::Header) {
            return Err(Refusal::SaftNotSaft);
        }
        let (mut tax_id, mut from, mut to) = (None, None, None);
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::TaxRegistrationNumber => tax_id = nif(xml.text()?),
                Tag::StartDate => from = xml::date(xml.text()?),
                Tag::EndDate => to = xml::date(xml.text()?),
                Tag::TaxAccountingBasis => check_basis(xml.text()?)?,
                Tag::CurrencyCode => check_currency(xml.text()?)?,
                _ => xml.skip()?,
            }
        }
        let invalid = |tag: Tag| Refusal::SaftValueInvalid { element: tag.to_string() };
        let from = from.ok_or_else(|| invalid(Tag::StartDate))?;
        let to = to.filter(|to| *to >= from).ok_or_else(|| invalid(Tag::EndDate))?;
        Ok(Self { tax_id: tax_id.ok_or_else(|| invalid(Tag::TaxRegistrationNumber))?, from, to })
    }

    /// Refuses another company's file.
    pub fn require_company(&self, own_tax_id: &str) -> Result<()> {
        if tax_id::search_key(own_tax_id) != self.tax_id {
            return Err(Refusal::SaftOtherCompany { theirs: self.tax_id.clone(), own: own_tax_id.to_owned() });
        }
        Ok(())
    }
}

/// The check digit is not tested, since demonstration files fail it.
fn nif(text: &str) -> Option<String> {
    let digits = tax_id::search_key(text);
    (digits.len() == 9 && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

fn check_basis(basis: &str) -> Result<()> {
    if BASES_WITHOUT_SALES.iter().any(|other| basis.eq_ignore_ascii_case(other)) {
        return Err(Refusal::SaftNotBilling);
    }
    Ok(())
}

fn check_currency(currency: &str) -> Result<()> {
    if !currency.eq_ignore_ascii_case("EUR") {
        return Err(Refusal::SaftNotEuros);
    }
    Ok(())
}
