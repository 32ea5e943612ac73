//! The columns of each of the report's tables.

use super::topic::Topic;

pub(super) struct ColumnSpec {
    /// Of the message `close-column-{name}`.
    pub name: &'static str,
    pub is_number: bool,
    pub has_total: bool,
    pub is_minor: bool,
    pub is_for_files: bool,
}

pub(super) fn plain(name: &'static str) -> ColumnSpec {
    ColumnSpec { name, is_number: false, has_total: false, is_minor: false, is_for_files: false }
}

pub(super) fn number(name: &'static str) -> ColumnSpec {
    ColumnSpec { is_number: true, ..plain(name) }
}

/// A number with a total.
pub(super) fn summed(name: &'static str) -> ColumnSpec {
    ColumnSpec { has_total: true, ..number(name) }
}

impl ColumnSpec {
    pub fn minor(self) -> Self {
        Self { is_minor: true, ..self }
    }

    pub fn for_files(self) -> Self {
        Self { is_for_files: true, ..self }
    }

    /// Whether every screen shows it, and it has room for the word "Total".
    pub fn can_label_totals(&self) -> bool {
        !self.is_number && !self.is_minor && !self.is_for_files
    }
}

pub(super) fn of(topic: Topic) -> Vec<ColumnSpec> {
    match topic {
        Topic::Summary => vec![plain("item"), number("value")],
        Topic::Differences => vec![
            plain("difference").minor(),
            plain("id"),
            plain("day").minor(),
            number("amount").minor(),
            plain("currency").for_files(),
            plain("why"),
        ],
        Topic::Accounted => vec![
            plain("id"),
            plain("day").minor(),
            number("amount"),
            plain("currency").for_files(),
            plain("why"),
            plain("note").minor(),
        ],
        Topic::Payments => vec![
            plain("day").minor(),
            plain("type").for_files(),
            plain("id"),
            number("amount").minor(),
            plain("currency").for_files(),
            summed("euros"),
            plain("documents"),
            plain("document_date").for_files(),
            summed("documented").minor(),
            plain("outcome").minor(),
            plain("note").for_files(),
            plain("replaced").for_files(),
        ],
        Topic::Disputes => vec![
            plain("day").minor(),
            plain("id"),
            number("amount"),
            plain("currency").for_files(),
            plain("documents").minor(),
            plain("outcome"),
            plain("note").minor(),
        ],
        Topic::Unpaid => vec![
            plain("tax_point").minor(),
            plain("document"),
            plain("sale").minor(),
            summed("gross").minor(),
            summed("received").minor(),
            summed("outstanding"),
        ],
        Topic::Vat => vec![
            plain("region"),
            number("rate"),
            plain("exemption").minor(),
            summed("net"),
            summed("tax"),
            summed("gross").minor(),
        ],
        Topic::Documents => vec![
            plain("date").minor(),
            plain("document"),
            plain("sale").minor(),
            plain("paid_on").for_files(),
            summed("net").minor(),
            summed("tax"),
            summed("gross"),
            summed("rounding").minor(),
            plain("remarks").minor(),
        ],
        Topic::Bridge => vec![plain("item"), number("vat_portugal"), number("vat_abroad")],
        Topic::Late | Topic::DatedElsewhere => {
            vec![plain("document"), plain("date"), plain("tax_point"), summed("net").minor(), summed("tax")]
        }
        // No total, since its groups go in different fields.
        Topic::ReverseCharge => vec![
            plain("document"),
            plain("date").minor(),
            plain("exemption").minor(),
            plain("buyer_place"),
            plain("buyer_vat_number"),
            number("net"),
        ],
        Topic::Oss => vec![
            plain("quarter").minor(),
            plain("country"),
            number("rate"),
            number("net").minor(),
            number("tax"),
            plain("remarks"),
        ],
        Topic::Clearing => vec![plain("item"), plain("currency").for_files(), number("amount")],
        Topic::Payouts => vec![
            plain("id"),
            plain("left").for_files(),
            plain("arrives"),
            plain("currency").for_files(),
            summed("charges").minor(),
            summed("refunds").minor(),
            summed("fees").minor(),
            summed("rest").minor(),
            summed("bank"),
            plain("remarks").minor(),
        ],
        Topic::PayoutLines => vec![
            plain("payout").for_files(),
            plain("day").minor(),
            plain("type").minor(),
            plain("id"),
            plain("documents"),
            plain("currency").for_files(),
            summed("gross").minor(),
            summed("fee").minor(),
            summed("paid_out"),
        ],
    }
}
