//! The stored form of a self-test.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use super::plans::DocumentKindV1;
use super::states::ReasonV2;
use super::{stored_enum, stored_struct};
use crate::store::firm::selftests::{Outcome, Selftest, Step, TestDraft, Verdict};

stored_struct!(SelftestV2 for Selftest {
    account: String,
    started_at: Timestamp,
    started_by: String,
    step: Option<StepV2>,
    position: usize,
    failures: u32,
    drafts_made: u32,
    drafts: Vec<TestDraftV2>,
    invoice: Option<(DocumentKindV1, String)>,
    finalised: Vec<String>,
    outcomes: Vec<OutcomeV2>,
});

stored_enum!(StepV2 for Step {
    Stripe,
    Settings,
    Draft,
    Search,
    Price,
    Rounding,
    Taxes,
    Exemption,
    ForeignConsumer,
    EuBusiness,
    RepeatedKey,
    Particulars,
    Issued,
    Pdf,
    OldDate,
    CreditNote,
    Cleanup,
});

stored_struct!(TestDraftV2 for TestDraft {
    account: String,
    kind: DocumentKindV1,
    reference: String,
    id: Option<String>,
    date: Date,
    sent_at: Timestamp,
    step: StepV2,
});

stored_struct!(OutcomeV2 for Outcome {
    check: String,
    verdict: VerdictV2,
    message: String,
    args: BTreeMap<String, String>,
    reasons: Vec<ReasonV2>,
    quote: String,
});

stored_enum!(VerdictV2 for Verdict { Passed, Noted, Skipped, Failed });
