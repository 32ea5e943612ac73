//! The stored forms of an audit of a company's past.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use super::plans::DocumentKindV1;
use super::reports::CountV1;
use super::{stored_enum, stored_struct};
use crate::fiscal::Source;
use crate::fiscal::matching::{Clue, Identity, Issued, Paid, Quotes};
use crate::store::history::entries::{Entry, EntryDocument, Topic};
use crate::store::history::inputs::{PastDocument, PastSale, SaleFacts};
use crate::store::history::{History, Stage};

stored_struct!(HistoryV2 for History {
    number: u32,
    from: Date,
    to: Date,
    started_at: Timestamp,
    started_by: String,
    files_until: Option<Date>,
    files_in_doubt: u32,
    account: String,
    stage: HistoryStageV2,
    failures: u32,
    failure: Option<BTreeMap<String, String>>,
    unreadable: CountV1,
});

stored_enum!(HistoryStageV2 for Stage {
    Receiving,
    ListingDocuments { from: Date, page: u32 },
    ReadingCredits,
    ListingInvoices(after: Option<String>),
    ListingPayments(after: Option<String>),
    ReadingPayments,
    Matching,
    Finished,
    Stopped,
});

stored_struct!(PastSaleV2 for PastSale { facts: SaleFactsV2, paid: PaidV2 });

stored_struct!(SaleFactsV2 for SaleFacts {
    id: String,
    source: SourceV2,
    currency: String,
    amount: i64,
    refunds: Vec<String>,
});

stored_enum!(SourceV2 for Source { Invoice, Checkout, PaymentIntent });

stored_struct!(PaidV2 for Paid {
    day: Date,
    billed_on: Option<Date>,
    total: i64,
    tax: Option<i64>,
    refunded: i64,
    is_converted: bool,
    ids: Vec<i64>,
    buyer: IdentityV2,
});

stored_struct!(IdentityV2 for Identity { tax_id: Option<i64>, words: Vec<i64> });

stored_struct!(PastDocumentV2 for PastDocument {
    issued: IssuedV2,
    at_provider: Option<(DocumentKindV1, String)>,
    is_simplified: bool,
});

stored_struct!(IssuedV2 for Issued {
    number: String,
    is_credit_note: bool,
    is_cancelled: bool,
    day: Date,
    total: i64,
    tax: i64,
    withheld: i64,
    corrects: Option<String>,
    quotes: QuotesV2,
    buyer: IdentityV2,
});

stored_struct!(QuotesV2 for Quotes { ids: Vec<i64>, names_a_sale: bool });

stored_struct!(EntryV2 for Entry {
    topic: TopicV2,
    sale: Option<SaleFactsV2>,
    day: Date,
    total: i64,
    tax: Option<i64>,
    documents: Vec<EntryDocumentV2>,
    why: Vec<ClueV2>,
    vat_at_stake: Option<i64>,
    uncredited: i64,
    uncredited_vat: i64,
});

stored_struct!(EntryDocumentV2 for EntryDocument {
    number: String,
    day: Date,
    total: i64,
    tax: i64,
    at_provider: Option<(DocumentKindV1, String)>,
    is_simplified: bool,
});

stored_enum!(TopicV2 for Topic { Missing, Duplicated, Differs, Uncredited, WithoutPayment, Probable, Matched });

stored_enum!(ClueV2 for Clue {
    Quoted,
    SharedDocument,
    SameTaxId,
    SameName,
    SimilarName,
    SameBuyer,
    AmountOnly,
    OtherName,
    OtherTotal,
    OtherVat,
    OtherTaxId,
    FarApart,
    Rivals,
    NamesAnotherPayment,
    SecondDocument,
    Split,
    CreditUnsure,
    MaybeReplaced,
    Cancelled,
    Credited,
    Contested,
});
