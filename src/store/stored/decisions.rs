//! The stored forms of what people decide about sales and refunds.

use rust_decimal::Decimal;

use super::plans::{IncomeTaxV2, PlanV1};
use super::{stored_enum, stored_struct};
use crate::fiscal::credit::Share;
use crate::fiscal::withholding::{Withholding, WithholdingSize};
use crate::fiscal::{AmountChoice, BuyerCorrection, Decisions, EditedLine, StatedTax};
use crate::store::billing::decisions::{Approval, RequestDetails};
use crate::store::billing::documents::HandMade;

stored_struct!(DecisionsV2 for Decisions {
    buyer: Option<BuyerCorrectionV1>,
    amount: Option<AmountChoiceV1>,
    #[serde(default)]
    withholding: Option<WithholdingV2>,
    #[serde(default)]
    vat_id_evidence: Option<String>,
    lines: Option<Vec<EditedLineV1>>,
    stated_tax: Option<StatedTaxV1>,
    #[serde(default)]
    whoever_buys: bool,
    #[serde(default)]
    goods_left_portugal: bool,
    exchange_rate: Option<Decimal>,
    #[serde(default)]
    outside_thresholds: Option<String>,
    not_invoiced_elsewhere: bool,
    #[serde(default)]
    was_asked_for: bool,
    decided_by: String,
    taxes_decided_by: String,
});

stored_struct!(BuyerCorrectionV1 for BuyerCorrection {
    name: Option<String>,
    tax_id: Option<String>,
    country: Option<String>,
    final_consumer: bool,
    #[serde(default)]
    usual_withholding: Option<WithholdingV2>,
});

stored_enum!(AmountChoiceV1 for AmountChoice { Total, Paid });

stored_struct!(WithholdingV2 for Withholding { tax: IncomeTaxV2, size: WithholdingSizeV2 });

stored_enum!(WithholdingSizeV2 for WithholdingSize { Rate(rate: Decimal), Amount(amount: i64) });

stored_struct!(EditedLineV1 for EditedLine { description: String, quantity: i64, gross: i64, tax: StatedTaxV1 });

stored_enum!(StatedTaxV1 for StatedTax { ProviderTax(id: String), Exemption(code: String) });

stored_struct!(RequestDetailsV2 for RequestDetails { actor: String, note: String, links: Vec<HandMadeV1> });

stored_struct!(HandMadeV1 for HandMade {
    account: String,
    provider_id: String,
    number: String,
    reference: String,
    tax: i64,
    plan: PlanV1,
});

stored_struct!(ApprovalV2 for Approval {
    invoices: Vec<i64>,
    shares: Option<Vec<ShareV2>>,
    reason: String,
    unrelated_notes: Vec<i64>,
    earlier_draft: Option<i64>,
});

stored_struct!(ShareV2 for Share { amount: i64, split: Vec<i64> });
