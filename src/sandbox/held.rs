//! What a simulated provider holds, and the switches for what is unconfirmed about the real ones.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, Serialize, Deserialize,
)]
pub enum HeldType {
    #[default]
    FT,
    FR,
    RC,
    NC,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum HeldState {
    #[default]
    Draft,
    Final,
    Cancelled,
    /// Seen only in `Books::changed_documents`.
    Deleted,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HeldDocument {
    pub id: String,
    pub kind: HeldType,
    pub state: HeldState,
    /// For a receipt, its note.
    pub reference: String,
    pub series: String,
    /// Like `FR WEB/12`, once issued.
    pub number: Option<String>,
    pub date: Date,
    /// In cents, like `tax`.
    pub total: i64,
    pub tax: i64,
    /// The percentage of the net that the buyer withholds, and what that comes to. `total` includes it.
    #[serde(default)]
    pub retention: Decimal,
    #[serde(default)]
    pub withheld: i64,
    pub buyer: HeldCustomer,
    pub lines: Vec<HeldLine>,
    pub exemption: Option<String>,
    pub notes: String,
    /// The id of the document that a receipt pays or a credit note corrects.
    pub parent: Option<String>,
    pub mechanism: Option<String>,
    pub by_hand: bool,
    pub(super) created_at: Timestamp,
    pub(super) position: usize,
    pub(super) prices_include_vat: bool,
    pub(super) children: Vec<usize>,
    pub(super) emailed: bool,
    /// Fields that the provider only stores and repeats.
    pub(super) echo: Value,
}

impl HeldDocument {
    /// As it was sent, in either provider's format.
    pub fn due_date(&self) -> Option<Date> {
        let text = self.echo["due_date"].as_str()?;
        text.parse().or_else(|_| Date::strptime("%d/%m/%Y", text)).ok()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HeldLine {
    pub text: String,
    pub quantity: Decimal,
    pub rate: Decimal,
    pub region: String,
    /// In cents. The document's total is rounded once, so these need not add up to it.
    pub gross: i64,
    /// The code of its item.
    pub item: String,
    pub(super) unit_price: Decimal,
    pub(super) discount: Decimal,
    pub(super) tax: usize,
}

impl HeldLine {
    /// Net and VAT, unrounded.
    pub(super) fn amounts(&self, prices_include_vat: bool) -> (Decimal, Decimal) {
        let amount = self.unit_price * self.quantity * (Decimal::ONE - self.discount / Decimal::ONE_HUNDRED);
        let rate = self.rate / Decimal::ONE_HUNDRED;
        if prices_include_vat {
            let net = amount / (Decimal::ONE + rate);
            (net, amount - net)
        } else {
            (amount, amount * rate)
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HeldCustomer {
    pub id: String,
    pub name: String,
    pub code: Option<String>,
    /// As it was sent. The final consumer's 999999990 counts as none.
    pub tax_id: Option<String>,
    /// An ISO code, except that InvoiceXpress's rarer country names stay names.
    pub country: Option<String>,
    pub email: Option<String>,
    pub(super) echo: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SentEmail {
    pub document: String,
    pub to: String,
}

/// What InvoiceXpress does with a `proprietary_uid` that it has seen before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RepeatedUid {
    #[default]
    Replays,
    Conflicts,
    Forgotten,
}

/// How Moloni gets a total from its lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    /// The sum of the bases and the sum of the VAT are rounded, and then added.
    #[default]
    PerDocument,
    /// The other way that "per document" may work: the total is rounded by itself.
    TotalOnce,
    PerLine,
}

/// What Moloni answers for an id that names no document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Missing {
    #[default]
    EmptyList,
    Null,
    Refused,
}

/// Each default is the likelier or the kinder side.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// TOConline and Moloni: the NIF that the account shows as its own.
    pub owner_nif: Option<String>,
    /// How long a new document stays out of searches and lists.
    pub search_lag: Duration,
    pub search_misses_drafts: bool,
    pub ties_to_even: bool,
    /// Unit prices keep all their decimals instead of being cut to two.
    pub keeps_price_decimals: bool,
    /// Added to the unit price of each line, in cents.
    pub price_skew: i64,
    /// A date behind the series is refused on the header, not only on finalising.
    pub date_checked_at_header: bool,
    /// Further requests within any one minute get a 429, with no `Retry-After`.
    pub requests_per_minute: Option<usize>,
    /// A withholding that is asked for is dropped without an error.
    pub retention_ignored: bool,
    /// InvoiceXpress's `total`, and what either provider shows as unpaid, still include the withholding.
    pub retention_not_deducted: bool,
    /// InvoiceXpress.
    pub repeated_uid: RepeatedUid,
    /// InvoiceXpress: issued documents are archived, so only `archived=true` lists them.
    pub archives_issued: bool,
    /// InvoiceXpress: `archived` and `non_archived` together match nothing.
    pub archived_flags_exclusive: bool,
    /// InvoiceXpress: `non_archived=false` is refused.
    pub false_flag_refused: bool,
    /// InvoiceXpress: a document with no related documents gets a 404 instead of an empty list.
    pub unrelated_is_404: bool,
    /// InvoiceXpress: a draft shows its exemption code.
    pub draft_shows_exemption: bool,
    /// InvoiceXpress: a deleted draft reads as `deleted` instead of 404.
    pub deleted_draft_readable: bool,
    /// TOConline: a VAT-inclusive total is rebuilt from each band's rounded net and VAT.
    pub rebuilds_gross: bool,
    /// TOConline: `filter[external_reference]` answers JA011. Moloni: the filter is ignored.
    pub reference_filter_refused: bool,
    /// TOConline: a filter by a range of dates answers JA011. Moloni: the filter is ignored.
    pub date_filter_refused: bool,
    /// TOConline and Moloni: a document's lines come last first.
    pub lines_reversed: bool,
    /// TOConline: `document_series_prefix` is only repeated, and the default series is used.
    pub series_prefix_ignored: bool,
    /// TOConline: a receipt goes to the default series, whichever is named.
    pub receipt_series_ignored: bool,
    /// TOConline: a foreign VAT id that starts with its country is refused.
    pub vat_prefix_refused: bool,
    /// TOConline: a buyer without a tax id is always put in Portugal.
    pub consumer_country_replaced: bool,
    /// TOConline: a credit note does not keep `parent_document_reference`.
    pub parent_reference_dropped: bool,
    /// TOConline.
    pub rotates_refresh_token: bool,
    /// TOConline: `/auth` shows a page whose link a person follows, instead of redirecting.
    pub auth_needs_person: bool,
    /// Moloni.
    pub rounding: Rounding,
    /// Moloni.
    pub missing: Missing,
    /// Moloni: a price keeps four decimals instead of five.
    pub keeps_four_decimals: bool,
    /// Moloni: a unit that was credited at a lower price cannot be credited again.
    pub credit_uses_up_units: bool,
    /// Moloni, unlike the real one: a refresh token works again and at any age, so a rollback costs no access.
    pub refresh_tokens_last: bool,
    /// Moloni: an expired token is a 401 instead of a 400.
    pub stale_token_is_401: bool,
    /// Moloni.
    pub lists_oldest_first: bool,
    /// Moloni: a bad e-mail address is refused, but the document is closed all the same.
    pub closes_despite_bad_email: bool,
    /// Moloni: an FR has no payments once it is closed.
    pub closing_drops_payments: bool,
    /// Moloni: a receipt may pay more than is left of its invoice.
    pub receipt_can_overpay: bool,
    /// Moloni: a PDF is served only with the cookie from its page.
    pub pdf_needs_its_page: bool,
    /// Moloni: a document that is made a draft again still has its number.
    pub reopened_keeps_number: bool,
}

impl Quirks {
    /// The other side of every switch that a sale should survive without a person.
    pub fn contrary() -> Self {
        Self {
            search_lag: Duration::from_secs(15),
            search_misses_drafts: true,
            ties_to_even: true,
            keeps_price_decimals: true,
            date_checked_at_header: true,
            retention_not_deducted: true,
            repeated_uid: RepeatedUid::Forgotten,
            archives_issued: true,
            archived_flags_exclusive: true,
            deleted_draft_readable: true,
            draft_shows_exemption: true,
            reference_filter_refused: true,
            lines_reversed: true,
            rotates_refresh_token: true,
            rounding: Rounding::PerLine,
            missing: Missing::Refused,
            keeps_four_decimals: true,
            stale_token_is_401: true,
            lists_oldest_first: true,
            closes_despite_bad_email: true,
            receipt_can_overpay: true,
            pdf_needs_its_page: true,
            reopened_keeps_number: true,
            ..Self::default()
        }
    }

    pub(super) fn cents(&self, euros: Decimal) -> i64 {
        use RoundingStrategy::{MidpointAwayFromZero, MidpointNearestEven};
        let ties = if self.ties_to_even { MidpointNearestEven } else { MidpointAwayFromZero };
        let cents = (euros * Decimal::ONE_HUNDRED).round_dp(12).round_dp_with_strategy(0, ties);
        cents.try_into().expect("an amount fits in 64 bits")
    }
}
