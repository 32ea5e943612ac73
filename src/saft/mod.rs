//! Reads a billing SAF-T (PT), plain or zipped, as a stream. It keeps no buyer's data once it returns.
//!
//! The schema is not enforced, since real files break it: elements are matched by path and local name, in any order
//! within a document, and unknown ones are skipped.

mod archive;
mod customers;
mod documents;
mod header;
mod sums;
mod xml;

use std::io::{Read, Seek};

use jiff::civil::Date;
use serde::Serialize;

use crate::fiscal::{Cents, VatBand};
use crate::refusal::Refusal;
use customers::Customers;
pub use header::Header;
use sums::Sums;
pub use sums::{Summary, Tally};
use xml::{Tag, Xml};

/// Of the XML, once inflated.
pub const MAX_BYTES: u64 = 1024 * 1024 * 1024;

type Result<T> = std::result::Result<T, Refusal>;

/// A sales document: an invoice, a debit note or a credit note. Amounts are euro cents, positive in a credit note too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invoice {
    /// As the file has it, such as `FT WEB/12`. Its start is the program's own code, and need not be the type.
    pub number: String,
    /// `FT`, `FS`, `FR`, `ND`, `NC` or a rarer type.
    pub kind: String,
    pub status: Status,
    pub date: Date,
    pub net: Cents,
    pub tax: Cents,
    pub gross: Cents,
    /// A line states no VAT, so `tax` is shared out by net and rate.
    pub vat: Vec<VatBand>,
    /// `None` where the file does not list the customer, as a monthly extract may not. Never store it.
    pub buyer: Option<Buyer>,
    /// The lines' descriptions, references and reasons, which may quote a payment. Never store them.
    pub texts: Vec<String>,
    /// The numbers of the documents that its lines correct.
    pub references: Vec<String>,
}

impl Invoice {
    /// A credit note, or an older type that also takes a sale back.
    pub fn is_credit(&self) -> bool {
        ["NC", "TD", "RE"].contains(&self.kind.as_str())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buyer {
    /// As the file has it: usually without the country, and 999999990 for none. Compare by `tax_id::search_key`.
    pub tax_id: String,
    pub name: String,
    /// An ISO code, or `Desconhecido`.
    pub country: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Status {
    #[default]
    #[serde(rename = "N")]
    #[strum(serialize = "N")]
    Normal,
    #[serde(rename = "S")]
    #[strum(serialize = "S")]
    SelfBilled,
    /// It sums up another program's documents.
    #[serde(rename = "R")]
    #[strum(serialize = "R")]
    Summary,
    /// A later invoice took its place.
    #[serde(rename = "F")]
    #[strum(serialize = "F")]
    Invoiced,
    #[serde(rename = "A")]
    #[strum(serialize = "A")]
    Cancelled,
}

impl Status {
    /// Whether a document counts in the file's totals.
    pub fn counts(self) -> bool {
        !matches!(self, Self::Cancelled | Self::Invoiced)
    }
}

/// Hands each sales document to `each`, in the file's order. `accept` may refuse the file by its header, before the
/// rest is read. After a refusal, whatever `each` was given must be thrown away.
pub fn read(
    file: impl Read + Seek,
    accept: impl Fn(&Header) -> Result<()>,
    mut each: impl FnMut(Invoice),
) -> Result<Summary> {
    archive::with_xml(file, |bytes| read_xml(bytes, &accept, &mut each))
}

/// Whose file it is and which days it covers, without reading on.
pub fn read_header(file: impl Read + Seek) -> Result<Header> {
    archive::with_xml(file, |bytes| Header::read(&mut Xml::open(bytes)?))
}

fn read_xml(
    bytes: &mut dyn Read,
    accept: &dyn Fn(&Header) -> Result<()>,
    each: &mut dyn FnMut(Invoice),
) -> Result<Summary> {
    let mut xml = Xml::open(bytes)?;
    let header = Header::read(&mut xml)?;
    accept(&header)?;

    let mut customers = Customers::default();
    let mut sums = Sums::default();
    while let Some(tag) = xml.child()? {
        match tag {
            Tag::MasterFiles => customers.read(&mut xml)?,
            Tag::SourceDocuments => documents::read(&mut xml, &customers, &mut sums, each)?,
            _ => xml.skip()?,
        }
    }
    xml.finish()?;
    Ok(sums.into_summary(header))
}
