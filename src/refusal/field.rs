//! Which field of a form a refusal blames.

use super::Refusal;

impl Refusal {
    /// Says which of several files is at fault.
    pub fn in_file(self, name: &str) -> Self {
        Self::InFile { name: name.to_owned(), refusal: Box::new(self) }.in_field("file")
    }

    /// Blames this field of a form, in place of any other.
    pub fn in_field(self, field: impl Into<String>) -> Self {
        let refusal = match self {
            Self::InField { refusal, .. } => refusal,
            refusal => Box::new(refusal),
        };
        Self::InField { field: field.into(), refusal }
    }

    /// The form's field that is at fault.
    pub fn field(&self) -> Option<&str> {
        Some(match self {
            Self::InField { field, .. } => field,
            Self::ActivationFaults => "anyway",
            Self::CreditShortfall { .. } => "accept_shortfall",
            Self::CreditedByHand { .. } => "unrelated",
            Self::CodeWrong => "code",
            Self::CountryInvalid { .. } => "country",
            Self::PasswordWrong | Self::OwnPasswordWrong => "current",
            Self::DescriptionMissing => "description",
            Self::EmailInvalid | Self::EmailTaken { .. } => "email",
            Self::SmtpFromInvalid => "from",
            Self::SmtpHostInvalid => "host",
            Self::ExclusionsFull { .. } => "key",
            Self::TokenNameInvalid { .. } | Self::TokenNameTaken { .. } => "name",
            Self::ReturnIncomplete { .. } => "incomplete",
            Self::NoteMissing => "note",
            Self::SmtpLoginIncomplete | Self::PasswordLength { .. } => "password",
            Self::SmtpPortInvalid => "port",
            Self::PriceMissing => "price",
            Self::PasswordsDiffer => "repeat",
            Self::LastAdministrator => "role",
            Self::SmtpUnencrypted => "security",
            Self::TaxIdInvalid | Self::CorrectionMissing => "tax_id",
            Self::WithholdingMissing
            | Self::WithholdingRateInvalid
            | Self::WithholdingRateLow
            | Self::WithholdingNeedsRate => "withholding_rate",
            Self::WithholdingAmountInvalid => "withholding_amount",
            Self::WithholdingAndNone => "no_withholding",
            Self::TaxRateInvalid => "tax_rate_id",
            Self::LiveWithTestAccount => "test_account",
            Self::SalesUnissued { .. } => "leave_unissued",
            _ => return None,
        })
    }
}
