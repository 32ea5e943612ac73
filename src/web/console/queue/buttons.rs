//! The buttons of the form that fixes sales, and the fields that each reads.

use crate::web::console::cards;

const BUYER_FIELDS: [&str; 4] = ["tax_id", "name", "country", "for_customer"];

/// Enter presses the first that reads all that was typed.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Button {
    Buyer,
    Rule,
    Series,
    Description,
    Stated,
    GoodsLeft,
    WhoeverBuys,
    Amount,
    Terms,
    Withholding,
    KeepWithholding,
    Exchange,
    OutsideThresholds,
    FinalConsumer,
    Vouch,
    Anyway,
    ConnectSales,
    Lines,
    Replace,
    Retry,
    Undo,
    Confirm,
    SkipFollowUp,
    TakePayment,
    Exclude,
    Unlink,
    CheckDraft,
}

impl Button {
    /// Whether a correction of the buyer that was typed in another card goes along with it.
    pub fn takes_the_buyer(self) -> bool {
        use Button::*;
        matches!(
            self,
            Rule | Series
                | Description
                | Stated
                | GoodsLeft
                | WhoeverBuys
                | Amount
                | Terms
                | Exchange
                | OutsideThresholds
                | Anyway
                | ConnectSales
                | Retry
        )
    }
}

impl cards::Button for Button {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Buyer => &BUYER_FIELDS,
            Self::FinalConsumer => &["name", "country", "for_customer"],
            Self::Rule => &["rule", "any_country", "buyers"],
            Self::Series => &["series"],
            Self::Description => &["description"],
            Self::Stated => &["stated", "keep", "whom"],
            Self::WhoeverBuys => &["extend"],
            Self::Amount => &["amount", "as_policy"],
            Self::Terms => &["on_terms"],
            Self::Withholding => &["withholding_rate", "withholding_amount", "withholding_tax", "withholds_always"],
            Self::KeepWithholding => &["withholding_rate", "withholding_tax"],
            Self::Exchange => &["rate"],
            Self::OutsideThresholds => &["uncounted"],
            Self::Vouch => &["vat_id_evidence"],
            Self::Lines => &["description", "quantity", "gross", "tax"],
            Self::Replace => &[
                "tax_id",
                "name",
                "country",
                "for_customer",
                "no_tax_id",
                "withholding_rate",
                "withholding_amount",
                "withholding_tax",
                "no_withholding",
            ],
            Self::Exclude => &["note"],
            Self::GoodsLeft
            | Self::Anyway
            | Self::ConnectSales
            | Self::Retry
            | Self::Undo
            | Self::Confirm
            | Self::SkipFollowUp
            | Self::TakePayment
            | Self::Unlink
            | Self::CheckDraft => &[],
        }
    }

    fn also_reads(self) -> &'static [&'static str] {
        if self.takes_the_buyer() { &BUYER_FIELDS } else { &[] }
    }
}
