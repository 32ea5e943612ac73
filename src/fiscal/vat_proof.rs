//! Which sales rest on a buyer's EU VAT id, and what counts as proof of that id.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr};

use super::{Party, Plan, Reason, exemptions, tax_id};

const MAX_PROOF_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// An EU VAT id with its prefix, which is `EL` for Greece.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VatNumber(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Checker {
    Stripe,
    Vies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Validity {
    Valid,
    Invalid,
    /// VIES does not take it for a VAT id at all.
    Malformed,
}

/// What was said of a VAT id on one day.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct VatVerdict {
    pub checker: Checker,
    pub validity: Validity,
    pub checked_at: Timestamp,
    /// VIES gives one only to a company that names itself.
    pub consultation: Option<String>,
}

impl VatNumber {
    /// The id that the document needs proof of. `None` unless it is a reverse charge to another member state.
    pub fn to_prove(plan: &Plan, party: &Party) -> Option<Self> {
        let code = plan.exemption()?;
        if !exemptions::is_reverse_charge(code) || !exemptions::rests_on_buyer_abroad(code) {
            return None;
        }
        let id = party.tax_id.as_ref()?;
        if id.country == "PT" || !tax_id::is_eu(&id.country) {
            return None;
        }
        let prefix = if id.country == "GR" { "EL" } else { &id.country };
        let national = id.number.strip_prefix(prefix).unwrap_or(&id.number);
        Some(Self(format!("{prefix}{national}")))
    }

    /// From what `as_str` gave.
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn prefix(&self) -> &str {
        &self.0[..2]
    }

    pub fn without_prefix(&self) -> &str {
        &self.0[2..]
    }
}

impl VatVerdict {
    /// Whether a sale made now needs no new question.
    pub fn is_proof_at(&self, now: Timestamp) -> bool {
        self.validity == Validity::Valid && now.duration_since(self.checked_at) <= MAX_PROOF_AGE
    }

    /// Why it stops a reverse charge, if it does.
    pub fn objection(&self) -> Option<Reason> {
        match self.validity {
            Validity::Valid => None,
            Validity::Invalid => Some(Reason::VatIdInvalid { checker: self.checker }),
            Validity::Malformed => Some(Reason::VatIdMalformed),
        }
    }

    /// The newest of them, and of two as new the later in the list. A "valid" that is too old counts as none.
    pub fn in_force(verdicts: impl IntoIterator<Item = Option<Self>>, now: Timestamp) -> Option<Self> {
        let newest = verdicts.into_iter().flatten().max_by_key(|verdict| verdict.checked_at)?;
        if newest.validity == Validity::Valid && !newest.is_proof_at(now) {
            return None;
        }
        Some(newest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_lasts_exactly_thirty_days() {
        let checked_at = Timestamp::UNIX_EPOCH;
        let verdict = VatVerdict { checker: Checker::Vies, validity: Validity::Valid, checked_at, consultation: None };
        let last_moment = checked_at + SignedDuration::from_hours(720);
        assert!(verdict.is_proof_at(last_moment));
        assert!(!verdict.is_proof_at(last_moment + SignedDuration::from_secs(1)));
    }
}
