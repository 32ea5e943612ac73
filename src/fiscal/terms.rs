//! Invoices on terms: those that Stripe sends to the buyer, to be paid by a due date.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserializer, Serialize, de::Error};
use strum::{Display, EnumString, IntoStaticStr};

use super::typed::typed_text;
use super::{Cents, DocumentKind, Doubt, Policy, Reversal, Sale, Settlement, SkipReason, calendar};

/// When a company invoices them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum OnTerms {
    #[strum(to_string = "at_finalisation", serialize = "at_finalization")]
    AtFinalisation,
    AtPayment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TermsStatus {
    Open,
    Paid,
    Void,
    /// It can still be paid or voided.
    WrittenOff,
}

#[derive(Clone, Debug)]
pub struct Terms {
    pub status: TermsStatus,
    pub finalised_at: Timestamp,
    pub due_at: Option<Timestamp>,
    /// When it became paid or void.
    pub ended_at: Option<Timestamp>,
    /// What Stripe still asks the buyer for.
    pub outstanding: Cents,
    /// What has lowered that so far, beside payments through Stripe.
    pub settlement: Settlement,
    /// Its document is owed from its finalisation, rather than from its payment.
    pub at_finalisation: bool,
}

impl Sale {
    /// The same sale with its tax point at its finalisation, or else at its payment. Any other sale is unchanged.
    pub fn invoiced_at_finalisation(mut self, at_finalisation: bool) -> Self {
        let Some(terms) = &mut self.terms else { return self };
        terms.at_finalisation = at_finalisation;
        self.arose_at = terms.finalised_at;
        self.settlement = terms.settlement;
        if at_finalisation {
            return self;
        }
        self.arose_at = self.paid_at.unwrap_or(terms.finalised_at);
        if terms.status != TermsStatus::Paid {
            self.settlement = Settlement::Partial;
        }
        self
    }

    /// Its terms, if it is invoiced at its finalisation.
    pub fn terms_in_force(&self) -> Option<&Terms> {
        self.terms.as_ref().filter(|terms| terms.at_finalisation)
    }

    /// What has come for it or, when it is invoiced ahead of its payments, what will have come in the end.
    pub fn expected(&self) -> Cents {
        match self.terms_in_force() {
            Some(_) if self.settlement == Settlement::OutsideStripe => self.total.max(self.paid()),
            Some(terms) => self.paid() + terms.outstanding,
            None => self.paid(),
        }
    }

    /// Stripe has no object for the voiding of an invoice, so this stands for it. It is credited like a refund.
    pub fn voiding(&self) -> Option<Reversal> {
        let terms = self.terms.as_ref()?;
        let amount = self.total - self.paid();
        if terms.status != TermsStatus::Void || !amount.is_positive() {
            return None;
        }
        Some(Reversal {
            id: format!("{}{}", Reversal::VOID_PREFIX, self.id),
            payment: self.id.clone(),
            amount,
            currency: self.currency.clone(),
            status: Reversal::VOIDED.to_owned(),
            created_at: terms.ended_at.unwrap_or(terms.finalised_at),
        })
    }
}

impl Policy {
    pub fn invoices_at_finalisation(&self) -> bool {
        self.document.on_terms == Some(OnTerms::AtFinalisation)
    }

    /// An FR says that it was paid, so a sale that is invoiced ahead of its payment takes an FT.
    pub fn kind_for(&self, sale: &Sale) -> DocumentKind {
        if sale.terms_in_force().is_some() { DocumentKind::FT } else { self.document.kind }
    }
}

/// Why an unpaid invoice needs no document, whatever a person has decided about it.
pub fn skip_reason(sale: &Sale) -> Option<SkipReason> {
    let terms = sale.terms.as_ref()?;
    if sale.paid_at.is_some() {
        return None;
    }
    if terms.status == TermsStatus::Void {
        return Some(SkipReason::Voided);
    }
    if !terms.at_finalisation {
        return Some(SkipReason::AwaitsPayment);
    }
    None
}

/// Whether it is still to be paid, and may be owed a document already, in a company that has not chosen.
pub fn is_open_and_undecided(sale: &Sale, policy: &Policy) -> bool {
    let Some(terms) = &sale.terms else { return false };
    let is_undecided = policy.document.on_terms.is_none() && !terms.at_finalisation;
    let is_ours = policy.day_of(terms.finalised_at) >= policy.start_date && policy.skips(sale).is_none();
    is_undecided && is_ours && terms.ended_at.is_none()
}

/// Whether it was paid too late for a document at payment to be in time under either choice, and none was made.
pub(super) fn needs_the_choice(sale: &Sale, policy: &Policy) -> bool {
    let (Some(terms), Some(paid_at)) = (&sale.terms, sale.paid_at) else { return false };
    let is_undecided = policy.document.on_terms.is_none() && !terms.at_finalisation;
    is_undecided && policy.day_of(paid_at) > calendar::deadline(policy.day_of(terms.finalised_at))
}

/// An invoice that was open when the company turned to invoicing at finalisation may have been invoiced by hand.
pub fn doubt(sale: &Sale, chosen_at: Timestamp) -> Option<Doubt> {
    let terms = sale.terms_in_force()?;
    // Stripe's times are whole seconds.
    let is_earlier = sale.first_issued_at.unwrap_or(terms.finalised_at).as_second() < chosen_at.as_second();
    let was_open = terms.ended_at.is_none_or(|ended_at| ended_at >= chosen_at);
    if is_earlier && was_open {
        return Some(Doubt::FinalisedBeforeChoice);
    }
    None
}

/// Providers refuse a due date before the document's own.
pub(super) fn due_date(sale: &Sale, policy: &Policy, document_date: Date) -> Option<Date> {
    let due_at = sale.terms_in_force()?.due_at?;
    Some(policy.day_of(due_at).max(document_date))
}

pub(super) fn typed_choice<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<OnTerms>, D::Error> {
    let Some(text) = typed_text(deserializer)? else { return Ok(None) };
    match text.replace([' ', '-'], "_").parse() {
        Ok(choice) => Ok(Some(choice)),
        Err(_) => Err(D::Error::custom(format!("\"{text}\" is neither at_finalisation nor at_payment"))),
    }
}
