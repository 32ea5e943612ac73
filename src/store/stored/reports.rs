//! The stored forms of a month's figures and of a rehearsal.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::plans::{TaxRuleV1, VatBandV1};
use super::states::{ReasonV2, SkipReasonV2};
use super::{stored_enum, stored_struct};
use crate::fiscal::rehearsal::{Case, Count, FieldCount, Tally};
use crate::fiscal::turnover::YearTotals;
use crate::store::closing::closings::Figures;
use crate::store::firm::rehearsals::{Rehearsal, Stage};

stored_struct!(FiguresV1 for Figures {
    stripe_total: i64,
    documented_total: i64,
    refunded_total: i64,
    refunds_credited_total: i64,
    vat: Vec<VatBandV1>,
    #[serde(default)]
    portuguese_vat: Option<i64>,
});

stored_struct!(RehearsalV2 for Rehearsal {
    number: u32,
    days: u16,
    started_at: Timestamp,
    started_by: String,
    revision: i64,
    stage: StageV1,
    failures: u32,
    tally: TallyV2,
});

stored_enum!(StageV1 for Stage {
    ListingInvoices(after: Option<String>),
    ListingPayments(after: Option<String>),
    Planning,
    Finished,
    Stopped,
    Failed(args: BTreeMap<String, String>),
});

stored_struct!(TallyV2 for Tally {
    issued: CountV1,
    vat: Vec<VatBandV1>,
    stopped: CountV1,
    stops: Vec<(ReasonV2, CountV1)>,
    skips: Vec<(SkipReasonV2, CountV1)>,
    unreadable: CountV1,
    taxes: Vec<((TaxRuleV1, String), CountV1)>,
    cases: BTreeMap<CaseV1, CountV1>,
    #[serde(default)]
    fields: BTreeMap<String, FieldCountV2>,
    #[serde(default)]
    turnover: YearTotalsV2,
});

stored_struct!(#[derive(Default)] YearTotalsV2 for YearTotals {
    exempt: i64,
    taxed: i64,
    elsewhere: i64,
    other: i64,
    distance: i64,
});

stored_struct!(FieldCountV2 for FieldCount { nifs: CountV1, other_numbers: i64 });

stored_struct!(CountV1 for Count { sales: i64, examples: Vec<String> });

stored_enum!(#[derive(PartialEq, Eq, PartialOrd, Ord)] CaseV1 for Case {
    OneOff,
    Subscription,
    NoTaxId,
    ZeroRate,
    SeveralRates,
    Refund,
});
