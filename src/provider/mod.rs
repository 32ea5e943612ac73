//! The invoicing programs, behind one trait. Nothing outside a provider's own folder asks which one it has.
//!
//! To add a provider, give it a folder with a `FORM`, its settings, its errors and a `Provider`. Then declare the
//! module here, list it in `PROVIDER_FORMS`, and add its form's words to `providers.ftl`.

mod account_settings;
mod connection;
mod diagnosis;
mod discount;
mod failure;
mod form;
mod hosts;
mod http;
mod lessons;
mod pasted;
mod printed;
mod rate_limiter;
mod reply;

mod invoicexpress;
mod moloni;
mod toconline;

use std::sync::Arc;

use jiff::civil::Date;

pub use connection::Connection;
pub use diagnosis::Diagnosis;
pub use form::{Field, ProviderForm};
pub use lessons::{Lesson, Observation, Sample};
pub use rate_limiter::RateLimiter;

use crate::clock::Clock;
use crate::fiscal::calendar::Month;
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, Party, PaymentMethod, Plan, Series};
use crate::net::{Failure, Transport};

pub type Result<T> = std::result::Result<T, Failure>;

/// The registry of providers, in the order in which the console offers them.
pub const PROVIDER_FORMS: &[ProviderForm] = &[invoicexpress::FORM, toconline::FORM, moloni::FORM];

/// One company's account at a provider.
///
/// Every fiscal write is sent once. When a writing method fails, the cause says what happened to that write:
///
/// - `Cause::NoAnswer`: it may have been done. Only the caller, which keeps the durable record, may repeat it.
/// - `Cause::NotSent`: it never left, because a look-up, a client record or a token got no usable answer.
/// - Any other cause: it was not done.
///
/// A failed read is never "not found", and never `Cause::NotSent`.
pub trait Provider: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Never cached.
    fn catalog(&self) -> Result<Catalog>;

    /// The cheapest read that shows whether the provider answers at all.
    fn probe(&self) -> Result<()>;

    /// Every draft, final and cancelled document of these kinds, in any series, with exactly this reference.
    fn find(&self, search: &Search) -> Result<Vec<Document>>;

    /// An issued document by its printed number, however it was typed, with its lines.
    fn find_by_number(&self, number: &str) -> Result<Option<Document>>;

    /// The invoices and credit notes, drafts too, dated within these days. Pages count from 1.
    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page>;

    /// The same, with the simplified invoices that people make by hand. Each has its buyer's name and its notes.
    fn list_sales(&self, from: Date, to: Date, page: u32) -> Result<Page>;

    /// With its lines. `None` when it was deleted or never existed, which one 404 does not prove. Not for receipts.
    fn read(&self, kind: DocumentKind, id: &str) -> Result<Option<Document>>;

    /// The name that this buyer's document would carry now, when it is not simply their own. Writes nothing.
    fn printed_name(&self, _buyer: &Party) -> Result<Option<String>> {
        Ok(None)
    }

    /// The first write, which gives the draft its id. A repeated key may return an earlier document, in any state.
    fn create_draft(&self, order: &Order) -> Result<Document>;

    /// Adds the plan's lines that the draft does not have yet, and reads it back.
    /// After `Cause::Throttled` it can be called again, with the draft read again.
    /// After any failure but `Cause::NotSent`, some of the lines may have been added.
    fn complete_draft(&self, draft: Document, plan: &Plan) -> Result<Document>;

    /// The one irreversible call for an invoice or a credit note. Returns the issued document, with its lines.
    fn finalise(&self, draft: &Document) -> Result<Document>;

    /// The same, for a provider with `Capabilities::emails_on_finalising`. A bad address does not stop the document.
    fn finalise_and_email(&self, draft: &Document, _address: &str) -> Result<Finalised> {
        Ok(Finalised { document: self.finalise(draft)?, was_emailed: false })
    }

    /// Succeeds only once the provider confirms what became of the draft. It never cancels anything.
    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion>;

    /// The issued and cancelled receipts of an invoice, each with the amount that it pays of it as its total.
    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>>;

    /// Issued at once: a receipt has no draft.
    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document>;

    /// The issued and cancelled credit notes of an invoice, with their lines.
    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>>;

    fn email(&self, document: &Document, address: &str) -> Result<()>;

    /// `None` while the provider is still rendering it.
    fn pdf(&self, kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>>;

    /// Whether its API offers `saft`.
    fn exports_saft(&self) -> bool {
        false
    }

    /// The month's billing SAF-T. Asking again for the same month is harmless.
    fn saft(&self, _month: Month) -> Result<SaftExport> {
        Ok(SaftExport::Declined)
    }

    /// After `catalog` has failed: which setting is at fault. `None` for an outage, or when that cannot be told.
    fn diagnose(&self) -> Option<Diagnosis>;

    /// What the form's chosen field can hold, such as the companies that the granted access opens.
    fn choices(&self) -> Result<Vec<Choice>> {
        Ok(Vec::new())
    }

    /// For the self-test: settles what is unknown about this provider alone. Changes no document.
    fn observe(&self, _sample: Sample) -> Result<Vec<Observation>> {
        Ok(Vec::new())
    }

    /// Where a person can grant access in a browser, for a provider with `Capabilities::authorisation`.
    fn authorisation_url(&self) -> Option<String> {
        None
    }

    /// Takes the code from that page, or the whole address that the person was sent to.
    fn authorise(&self, _pasted: &str) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// `create_draft` takes the lines too, so the draft is whole as soon as it has an id.
    pub drafts_in_one_write: bool,
    /// Access can lapse until a person grants it again, through `authorisation_url`.
    pub authorisation: bool,
    /// `create_draft` sends the order's key.
    pub request_keys: bool,
    /// A document is e-mailed only through `finalise_and_email`, and `email` is refused.
    pub emails_on_finalising: bool,
    /// An account has a setting for how totals are rounded, under which a few amounts can be out of reach.
    pub rounding_setting: bool,
    /// What the self-test may try when a draft comes out wrong.
    pub workarounds: &'static [Lesson],
}

pub struct Search<'a> {
    pub reference: &'a str,
    pub kinds: &'a [DocumentKind],
    /// No match is dated earlier. It bounds the scan where the provider cannot filter by reference.
    pub since: Date,
    /// A reply to one of our writes may have been lost, so an empty answer from an unproven filter is not enough.
    pub thorough: bool,
}

pub struct Page {
    pub documents: Vec<Document>,
    pub more: bool,
}

pub struct Order<'a> {
    pub reference: &'a str,
    /// The same while one creation is repeated, and new after a draft was deleted on purpose. Short ASCII.
    pub key: &'a str,
    pub plan: &'a Plan,
    pub addressee: Addressee<'a>,
}

#[derive(Clone, Copy)]
pub enum Addressee<'a> {
    Buyer(&'a Party),
    /// A credit note takes the buyer of the invoice that it corrects, as just read, and is linked to it.
    BuyerOf(&'a Document),
}

pub struct Receipt<'a> {
    pub reference: &'a str,
    pub series: &'a Series,
    pub date: Date,
    pub amount: Cents,
    pub method: PaymentMethod,
}

pub struct Finalised {
    pub document: Document,
    pub was_emailed: bool,
}

pub struct Choice {
    pub value: String,
    pub label: String,
}

pub enum SaftExport {
    /// Plain or zipped. It names every buyer, so it is never stored.
    Ready(Vec<u8>),
    Preparing,
    /// As for a month without documents, or a trial account.
    Declined,
}

pub enum Deletion {
    Gone,
    /// Someone finalised it first. It has its lines, and may since have been cancelled.
    Issued(Box<Document>),
}

/// What an adapter keeps between runs, such as tokens and customer ids. Names are hashed and values sealed.
pub trait AdapterCache: Send + Sync {
    fn load(&self, name: &str) -> anyhow::Result<Option<String>>;

    /// The value is on disk when this succeeds.
    fn save(&self, name: &str, value: &str) -> anyhow::Result<()>;

    /// Waits until no other thread or process holds this company's lock, and holds it while the result lives.
    fn lock(&self) -> anyhow::Result<Box<dyn Guard + '_>>;

    /// `load`, for what costs no more than extra calls when it is lost.
    fn recall(&self, name: &str) -> Option<String> {
        self.load(name).inspect_err(|error| tracing::warn!(%error, "a provider's note could not be read")).ok()?
    }

    /// `save`, for the same.
    fn remember(&self, name: &str, value: &str) {
        if let Err(error) = self.save(name, value) {
            tracing::warn!(%error, "a provider's note could not be saved");
        }
    }

    /// Whether the self-test has learnt this of the account.
    fn has_learnt(&self, lesson: Lesson) -> bool;
}

/// Whatever holds a lock until it is dropped.
pub trait Guard {}

impl<T> Guard for T {}

/// What an adapter is given, since it knows neither the database nor the server's settings.
#[derive(Clone)]
pub struct ProviderDeps {
    pub transport: Arc<dyn Transport>,
    pub cache: Arc<dyn AdapterCache>,
    pub rate_limiter: Arc<RateLimiter>,
    pub clock: Clock,
    /// `host:port` pairs that the operator allows beside the providers' own domains.
    pub extra_hosts: Vec<String>,
}
