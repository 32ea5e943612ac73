//! Every way in which a request can be refused.

mod field;
mod storage;

use std::fmt;

use serde::Serialize;
use serde_json::Value;

pub use self::storage::StorageError;
use crate::words::{Args, Language};

/// A request that cannot be granted as it stands. The message `refusal-{code}` names the cause and the cure, and the
/// variant's fields are its arguments. It does not implement `std::error::Error`, so `?` cannot hide it in an
/// `anyhow::Error`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum Refusal {
    // Numbers, dates and forms.
    NumberInvalid { value: String },
    AmountAmbiguous { value: String },
    AmountTooPrecise { value: String },
    RateInvalid { value: String },
    DateInvalid { value: String },
    StartDateFar,
    MonthInvalid { value: String },
    TimeZoneUnknown { value: String },
    ChoiceMissing,
    ButtonMissing,
    TypedElsewhere,
    ProductsDiffer,
    CodeNeeded,
    SignInExpired,
    ResetOfSelf,
    AllAndSomeCompanies,
    FieldBlank { label: String },
    TextTooLong { limit: usize },
    NoteMissing,
    NoteTooLong { limit: usize },
    ChangedMeanwhile,
    NothingTicked,

    // A company's settings.
    SettingsUnreadable { slug: String, cause: String },
    CompanyUnknown { slug: String },
    JsonInvalid { cause: String },
    SettingInvalid { key: String, cause: String },
    SlugReserved,
    SlugInvalid,
    SlugTaken { slug: String },
    NameInvalid,
    ReviewerInvalid,
    ListTooLong { limit: usize },
    StripeIdInvalid { value: String },
    ExclusionsFull { limit: usize },
    ExclusionBlank,
    ApplicationInvalid,
    ProductUnknown { value: String },
    ProductAmbiguous { value: String },
    OwnNifInvalid,
    BuyerIsSeller,
    ListedTwice { list: String, value: String },
    TurnoverInvalid { year: i16 },
    ItemCodeInvalid { limit: usize },
    LedgerAccountInvalid { limit: usize },
    LedgerAccountShared { account: String },
    OwnerEmailInvalid,
    OwnerEmailMissing,
    SummaryNeedsMail,
    SummaryNeedsSignOff,
    CurrencyNotHeld { currency: String },
    ProviderNifDiffers { own: String, theirs: String },
    SeriesUnregistered { series: String, kind: String },
    SeriesNameInvalid { value: String },
    SeriesTwice { value: String },
    SeriesShared { series: String },
    ActivationFaults,
    RehearsalDays,
    RehearsalUnconnected,
    SelftestUnconnected,
    SelftestRequired,
    SelftestAwaitsTakeover,
    PauseFirst,
    CompanyArchived,
    CompanyHasIssued,
    CompanyBusy,
    SelftestRunning,
    TakeoverFirst,
    SalesUnissued { count: usize },
    SlugNotTyped { slug: String },

    // The audit of a company's past.
    PastPeriodEmpty,
    PastPeriodTooLong { limit: i32 },
    PastWithoutStripe,
    PastWithoutProvider,
    PastBusy,
    PastTooManyDocuments { limit: usize },
    PastDayUncovered { day: String },
    InFile { name: String, refusal: Box<Refusal> },

    // Tax rules.
    ProviderTaxUnknown { value: String },
    ExemptTaxMissing,
    ExemptionUnknown { value: String },
    RatesDisagree { charged: String, mapped: String },
    PlacesDisagree { charged: String, mapped: String },
    RegionInvalid { value: String },
    RulesAbsent,
    RulesUnchosen,
    RuleMalformed { number: usize },
    RulesContradict { other: usize, number: usize },
    ChoicesContradict,
    DaysReversed { from: String, until: String },
    BuyerKindUnknown { value: String },
    BuyersUnchosen,
    BuyersWithRate,
    InstructedRatesDiffer { product: String },
    InstructionsContradict { product: String },
    RegimeContradicted,
    TaxRateInvalid,
    TaxRateUnknown { value: String },

    // Connections to Stripe and the provider.
    StripeAccountChanged,
    StripeAccountNeedsReset,
    StripeKeyInvalid,
    StripeKeyRejected,
    StripeKeyMissing,
    StripeAccountShared,
    ConnectCodeSpent,
    ConnectOtherSession,
    ConnectDeclined,
    ConnectAccountInvalid,
    EndpointNeedsKey,
    EndpointExists,
    EndpointForbidden,
    WebhookSecretsFull { limit: usize },
    WebhookSecretInvalid,
    WebhookSecretMissing,
    WebhookSecretUnproven,
    PermissionsMissing { names: String },
    PlatformMissing,
    PlatformSecretMissing,
    PlatformLosesCompany { name: String },
    ProviderUrlInvalid,
    ProviderAccountUnnamed,
    ProviderAddressWrong { value: String },
    ProviderAddressUnreachable { value: String },
    ProviderRejected { setting: String },
    AuthorisationNeeded,
    AuthorisationRejected,
    AuthorisationWithoutCode,
    AuthorisationOfAnother,
    ProviderCallbackInvalid,
    ProviderCompanyUnchosen,
    ProviderCompanyOutOfReach,
    ProviderCompanyIsDemonstration,
    ProviderHostRefused { value: String, domains: String },
    ProviderRateInvalid { value: String },
    ProviderMissing,
    LiveWithTestAccount,

    // Sales in review and their documents.
    SaleUnknown { id: String },
    SaleSuperseded,
    DocumentNotIssued,
    DocumentUnknown { number: String },
    DocumentWrongKind { number: String },
    DocumentCancelled { number: String },
    DocumentOfAnother { number: String },
    DocumentTaken { number: String },
    NumbersMissing { limit: usize },
    LinkTotal { documents: String, sale: String },
    AlreadyIssued,
    ConfirmFirst,
    ReplaceFirst,
    RequestPending,
    SaleExcluded,
    NothingLinked,
    LinkCredited { number: String },
    NoPaymentConflict,
    OriginalNotShown,
    NothingToConfirm,
    TakeoverNotTicked,
    HolderHasDocument { sale: String },
    CountryInvalid { value: String },
    TaxIdInvalid,
    ExchangeRateInvalid,
    WithholdingMissing,
    WithholdingRateInvalid,
    WithholdingAmountInvalid,
    WithholdingNeedsRate,
    WithholdingNeedsCustomer,
    WithholdingAndNone,
    WithholdingRateLow,
    LineInvalid { line: usize, limit: usize },
    LinesTotal { total: String, currency: String },
    OtherAccount,
    NothingToReplace,
    OriginalStands { number: String },
    DraftUnderWay,
    BuyersDiffer,
    CorrectionMissing,
    DescriptionMissing,
    PdfOfDraft,
    PdfNotReady,
    EventNotReplayable { id: String },

    // Refunds and credit notes.
    RefundUnknown { id: String },
    RefundNotCreditable,
    NothingToCredit,
    SplitTotal { total: String },
    SplitLine { line: usize, left: String },
    InvoiceLinesLost,
    CreditedByHand { number: String },
    CreditShortfall { left: String },
    RefundNotDismissed,
    AlreadyCredited,
    CreditOfOtherInvoice { number: String },

    // The month-end close.
    MonthOutOfRange { month: String, start: String },
    MonthSignedOff { month: String },
    MonthNotSignedOff { month: String },
    MonthNotOver { month: String },
    MonthNotBalanced { month: String },

    // The VAT returns.
    PeriodInvalid { value: String },
    PeriodOutOfRange { period: String, start: String },
    PeriodNotOver { period: String },
    ReturnFiled { period: String },
    ReturnNotFiled { period: String },
    ReturnOverlaps { period: String },
    ReturnOtherPeriod { period: String },
    ReturnIncomplete { period: String },
    OssCorrectedLater { period: String },
    LaterOssFiled { period: String },
    ReturnFieldInvalid { value: String },

    // Subscriptions.
    SubscriptionUnknown { id: String },
    SubscriptionEnded { id: String },
    SubscriptionItemNeeded { items: String },
    SubscriptionWriteForbidden,
    SubscriptionWriteRefused { detail: String },
    SubscriptionOutcomeUnknown,
    PriceMissing,

    // People and signing in.
    EmailInvalid,
    EmailTaken { email: String },
    UserUnknown { email: String },
    LastAdministrator,
    LinkSpent,
    PasswordLength { least: usize, most: usize },
    PasswordsDiffer,
    PasswordWrong,
    OwnPasswordWrong,
    CodeWrong,
    TooManyGuesses,
    ServerBusy,

    // The API and its tokens.
    TokenNameInvalid { limit: usize },
    TokenNameTaken { name: String },
    TokenUnknown { name: String },
    TokenMissing,
    TokenInvalid,
    TokenReadOnly,
    RouteUnknown,
    MethodWrong { method: String },
    BodyTooLarge { limit: usize },
    TooManyRequests { seconds: u64 },
    RequestInvalid { cause: String },
    PaymentUnknown { id: String },

    // Mail.
    SmtpTooLong,
    SmtpHostInvalid,
    SmtpPortInvalid,
    SmtpUnencrypted,
    SmtpFromInvalid,
    SmtpLoginIncomplete,
    SmtpMissing,
    SmtpFailed { detail: String },
    SmtpMicrosoftLogin { detail: String },

    // Uploads and SAF-T files.
    UploadMissing,
    UploadIncomplete,
    UploadTooLarge,
    UploadTooMany { count: usize },
    UploadBusy,
    UploadNotStored,
    SaftEmpty,
    SaftTooLarge,
    SaftTooManyCustomers,
    SaftUnreadable { cause: String },
    SaftNotSaft,
    SaftNotBilling,
    SaftNotEuros,
    SaftOtherCompany { theirs: String, own: String },
    SaftAnotherClients { theirs: String },
    SaftDoctype,
    SaftTruncated,
    SaftDamaged,
    SaftEncoding,
    SaftValueInvalid { element: String },
    SaftDocumentInvalid { element: String, number: String },
    SaftZipDamaged,
    SaftZipUnsupported,
    SaftZipContents { count: usize },
    SaftOtherPeriod { from: String, to: String, month: String },
    SaftNotOffered,
    SaftDeclined,
    SaftNotReady,

    // The master key.
    KeyCopyWrong,

    // The demo.
    DemoNoPayment,
    DemoNoSubscription,

    /// Another refusal, tied by the console to a field of the form that it came from. See `in_field`.
    InField { field: String, refusal: Box<Refusal> },
}

impl Refusal {
    /// The variant's name in snake case, as the API and the catalogue have it.
    pub fn code(&self) -> &'static str {
        self.cause().into()
    }

    pub fn say(&self, language: Language) -> String {
        let mut args = fields_as_args(self.cause());
        if let Self::InFile { refusal, .. } = self.cause() {
            args.insert("cause".to_owned(), refusal.say(language));
        }
        language.say(&format!("refusal-{}", self.code()), &args)
    }

    /// The refusal without its field.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InField { refusal, .. } => refusal,
            refusal => refusal,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.say(Language::En))
    }
}

fn fields_as_args(variant: &impl Serialize) -> Args {
    let Ok(Value::Object(fields)) = serde_json::to_value(variant) else { return Args::new() };
    let mut args = Args::new();
    for (name, value) in fields {
        let text = match value {
            Value::String(text) => text,
            number => number.to_string(),
        };
        args.insert(name, text);
    }
    args
}
