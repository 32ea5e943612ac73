//! The stored forms of a sale's state and of the reasons for review. Adding a variant needs no migration.

use jiff::civil::Date;

use super::plans::{BuyerKindV2, DocumentKindV1, TaxRuleV1};
use super::stored_enum;
use crate::fiscal::agreement::Mismatch;
use crate::fiscal::lifecycle::{Request, SaleState};
use crate::fiscal::thresholds::Threshold;
use crate::fiscal::vat_proof::Checker;
use crate::fiscal::withholding::WithholdingCheck;
use crate::fiscal::{AmountCheck, Doubt, Reason, Regime, Settlement, SkipReason, TaxSource, VatRegion};

stored_enum!(SaleStateV2 for SaleState {
    Pending,
    Draft,
    Withdrawing(request: RequestV2),
    WithdrawalStuck(request: RequestV2, reason: ReasonV2),
    Review(reasons: Vec<ReasonV2>),
    Issued,
    FollowUpStuck(reason: ReasonV2),
    Skipped(reason: SkipReasonV2),
});

stored_enum!(RequestV2 for Request { Retry, Decide, Exclude, Link });

stored_enum!(ReasonV2 for Reason {
    PaymentConflict { sale: String },
    InvoiceMissing,
    MaybeInvoicedElsewhere { doubt: DoubtV2 },
    Lookalike { documents: Vec<String> },
    PaidOutsideStripe,
    PaidDiffers { settlement: SettlementV2 },
    TermsUndecided,
    WithholdingInvalid { check: WithholdingCheckV2 },
    NegativeAmount { lines: Vec<usize> },
    AmountsInconsistent { check: AmountCheckV2, lines: Vec<usize> },
    DescriptionMissing { lines: Vec<usize> },
    TaxMissing { product: Option<String>, buyer: Option<BuyerKindV2>, lines: Vec<usize> },
    TaxNotCalculated { lines: Vec<usize> },
    TaxUnmapped { condition: Box<TaxRuleV1>, lines: Vec<usize> },
    TaxMappingInvalid { provider_tax: Option<String>, lines: Vec<usize> },
    ExemptionsMixed { codes: Vec<String> },
    RegimeConflict { regime: RegimeV2, since: Date, source: TaxSourceV2 },
    ShippedWithinPortugal { exemption: String },
    RegionDiffers { region: VatRegionV2, is_standing: bool, product: Option<String> },
    SeriesMissing { year: i16, kind: DocumentKindV1, series: Option<String> },
    ExchangeRateMissing { currency: String },
    ThresholdCrossed { threshold: ThresholdV2, year: i16, since_last_year: bool, net: i64 },
    TaxIdInvalid,
    VatIdInvalid { checker: CheckerV2 },
    VatIdMalformed,
    TaxIdMissing { exemption: String },
    CountryMissing { exemption: String },
    NameMissing,
    DraftMismatch { what: MismatchV2 },
    IssuedMismatch { what: MismatchV2, document: String },
    ReceiptMismatch { document: String },
    CreditedByHand { document: String },
    CreditExceeds,
    InvoiceCancelled { document: String },
    DraftDeleted,
    ProviderRefused,
    ProviderFailed,
    StripeFailed,
    InternalError,
    ReceiptUnknown,
    EmailUnknown,
    AccountChanged,
    DecisionLost,
    LinkUndone,
});

stored_enum!(SkipReasonV2 for SkipReason {
    ZeroTotal,
    BeforeStartDate,
    ExcludedByRule,
    ExcludedByPerson,
    Superseded { sale: String },
    Voided,
    AwaitsPayment,
});

stored_enum!(DoubtV2 for Doubt {
    OtherCompany,
    InvoicedByOtherCompany,
    PartlyExcluded,
    MerchantOfRecord,
    ConnectedAccount,
    FinalisedBeforeStart,
    FinalisedBeforeChoice,
    ExplainedWhileOpen,
    StartDateMoved,
    ExclusionRemoved,
    InvoicedBeforeRestore,
    ExcludedBeforeRestore,
    DecidedBeforeRestore,
    RecordsLost,
    LeftByRemovedCompany,
});

stored_enum!(ThresholdV2 for Threshold { Art53, Distance });

stored_enum!(SettlementV2 for Settlement { Payments, Partial, CustomerBalance, CreditNote, OutsideStripe });

stored_enum!(RegimeV2 for Regime { Normal, Art53, Art9 });

stored_enum!(TaxSourceV2 for TaxSource { Stripe, Rule, Default, Person });

stored_enum!(VatRegionV2 for VatRegion { Mainland, Madeira, Azores });

stored_enum!(CheckerV2 for Checker { Stripe, Vies });

stored_enum!(WithholdingCheckV2 for WithholdingCheck { Paid, Rate, Buyer });

stored_enum!(AmountCheckV2 for AmountCheck { Total, Rate, SeveralTaxes, Levy, PartialTax, DeclaredTax });

stored_enum!(MismatchV2 for Mismatch {
    Total,
    Rounding,
    Vat,
    Lines,
    Exemption,
    Withholding,
    Terms,
    Type,
    Series,
    Date,
    Buyer,
    Cancelled,
    Several,
});
