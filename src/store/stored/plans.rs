//! The stored forms of a document's plan and of a sale's facts.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{stored_enum, stored_struct};
use crate::fiscal::money::Exchange;
use crate::fiscal::tax_rules::Basis;
use crate::fiscal::turnover::SoldLine;
use crate::fiscal::withholding::{IncomeTax, Withheld};
use crate::fiscal::{
    BuyerKind, CreditPart, DocumentKind, Item, Origin, PaymentMethod, Plan, PlanLine, ProviderTax, Series,
    ServicePeriod, TaxRule, VatBand,
};
use crate::store::billing::sales::Origins;

stored_struct!(PlanV1 for Plan {
    kind: DocumentKindV1,
    series: SeriesV1,
    date: Date,
    #[serde(default)]
    due_date: Option<Date>,
    lines: Vec<PlanLineV1>,
    notes: String,
    method: PaymentMethodV1,
    amount: i64,
    stripe_tax: Option<i64>,
    #[serde(default)]
    withholding: Option<WithheldV2>,
});

stored_struct!(PlanLineV1 for PlanLine {
    description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    period: Option<ServicePeriodV2>,
    quantity: i64,
    gross: i64,
    tax: i64,
    provider_tax: ProviderTaxV1,
    exemption: Option<String>,
    basis: BasisV1,
    stripe_line: Option<String>,
    #[serde(default)]
    item: ItemV2,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    credited_line: Option<usize>,
});

stored_struct!(ServicePeriodV2 for ServicePeriod { first_day: Date, last_day: Date });

stored_struct!(#[derive(Default)] ItemV2 for Item { is_goods: bool, code: Option<String> });

stored_struct!(SoldLineV2 for SoldLine { id: Option<String>, product: Option<String>, gross: i64 });

stored_enum!(DocumentKindV1 for DocumentKind {
    #[serde(rename = "FT")]
    FT,
    #[serde(rename = "FR")]
    FR,
    #[serde(rename = "RC")]
    RC,
    #[serde(rename = "NC")]
    NC,
});

stored_struct!(WithheldV2 for Withheld { tax: Option<IncomeTaxV2>, rate: Decimal, amount: i64 });

stored_enum!(IncomeTaxV2 for IncomeTax { Irs, Irc });

stored_struct!(SeriesV1 for Series { id: String, name: String, kind: DocumentKindV1, registered: bool });

stored_struct!(ProviderTaxV1 for ProviderTax { id: String, name: String, rate: Decimal, region: Option<String> });

stored_enum!(PaymentMethodV1 for PaymentMethod {
    CreditCard,
    DebitCard,
    Multibanco,
    MbWay,
    DirectDebit,
    Transfer,
    Other,
});

stored_enum!(BasisV1 for Basis {
    Rule(rule: Box<TaxRuleV1>),
    DefaultExemption,
    Stated(person: String),
    #[serde(rename = "standing")]
    DefaultTax(person: String),
    Document,
});

// Absent fields are left out, because the text is also the key of `tax_usage`.
stored_struct!(TaxRuleV1 for TaxRule {
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    country: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    product: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tax_rate_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_tax: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exemption: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    buyers: Vec<BuyerKindV2>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Date>,
});

stored_enum!(BuyerKindV2 for BuyerKind { Portugal, EuConsumer, EuBusiness, OtherConsumer, OtherBusiness });

// Format 1 stored `[line, gross]`, which serde reads as the first two fields.
stored_struct!(CreditPartV1 for CreditPart {
    line: Option<String>,
    gross: i64,
    #[serde(default)]
    rate: Option<Decimal>,
    #[serde(default)]
    is_shipping: bool,
});

stored_struct!(VatBandV1 for VatBand { region: String, rate: Decimal, exemption: Option<String>, net: i64, tax: i64 });

stored_struct!(ExchangeV1 for Exchange { per_euro: Decimal, day: Option<Date> });

stored_struct!(OriginsV1 for Origins { date: OriginV1, buyer: OriginV1, tax_id: Option<OriginV1> });

stored_enum!(OriginV1 for Origin { Invoice, Checkout, CustomField, Metadata, Charge, Calculation, Customer, Event, Accountant });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fiscal::Cents;
    use crate::store::{from_json, to_json};

    #[test]
    fn a_split_that_format_1_stored_still_names_its_line() {
        let expected = CreditPart { line: Some("il_1".to_owned()), gross: Cents(530), ..CreditPart::default() };
        assert_eq!(from_json::<Vec<CreditPart>>(br#"[["il_1",530]]"#).unwrap(), [expected]);
    }

    #[test]
    fn a_default_tax_keeps_the_name_that_format_1_stored() {
        assert_eq!(to_json(&Basis::DefaultTax("Ana Exemplo".to_owned())), r#"{"standing":"Ana Exemplo"}"#);
    }
}
