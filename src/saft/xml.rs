//! Walks the XML one element at a time, in bounded memory.

use std::io::{BufRead, BufReader, Read, Take};

use encoding_rs::Encoding;
use jiff::civil::Date;
use quick_xml::encoding::{DecodingReader, EncodingError};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesDecl, BytesRef, BytesStart, Event};
use quick_xml::{Error, Reader};
use rust_decimal::Decimal;

use super::Result;
use super::archive::unreadable;
use crate::limits::KIBIBYTE;
use crate::refusal::Refusal;

const READ_BYTES: usize = 64 * KIBIBYTE;
/// Of one tag, text or comment, which the parser holds whole.
const MAX_PIECE_BYTES: u64 = 256 * KIBIBYTE as u64;
/// Of an element's text. The schema allows 200 characters at most in those that are read.
const MAX_TEXT_BYTES: usize = 16 * KIBIBYTE;
const MAX_SKIPPED_DEPTH: usize = 32;

/// The elements that are read, by local name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[rustfmt::skip]
pub enum Tag {
    AuditFile, Header, MasterFiles, SourceDocuments,
    TaxRegistrationNumber, TaxAccountingBasis, StartDate, EndDate, CurrencyCode,
    Customer, CustomerID, CustomerTaxID, CompanyName, BillingAddress, Country,
    SalesInvoices, Payments, NumberOfEntries, TotalDebit, TotalCredit,
    Invoice, InvoiceNo, InvoiceStatus, InvoiceDate, InvoiceType, DocumentStatus,
    Payment, PaymentRefNo, PaymentStatus, TransactionDate, PaymentType,
    Line, ProductDescription, Description, OrderReferences, OriginatingON, References, Reference, Reason,
    DebitAmount, CreditAmount, Tax, TaxType, TaxCountryRegion, TaxPercentage, TaxExemptionCode,
    DocumentTotals, TaxPayable, NetTotal, GrossTotal,
    Other,
}

impl Tag {
    fn of(start: &BytesStart) -> Self {
        let name = start.local_name();
        let name: &str = name.as_ref();
        name.parse().unwrap_or(Self::Other)
    }
}

type Parser<'a> = Reader<Take<DecodingReader<BufReader<&'a mut dyn Read>>>>;

/// After `child` gives an element, it must be used up: by `text`, by `skip`, or by `child` until that gives `None`.
pub struct Xml<'a> {
    parser: Parser<'a>,
    buffer: Vec<u8>,
    text: String,
}

impl<'a> Xml<'a> {
    /// Reads up to the root's start tag.
    pub fn open(bytes: &'a mut dyn Read) -> Result<Self> {
        let mut bytes = BufReader::with_capacity(READ_BYTES, bytes);
        // A BOM overrules the declaration.
        let mut may_declare = Encoding::for_bom(bytes.fill_buf().map_err(unreadable)?).is_none();
        let mut parser = Reader::from_reader(DecodingReader::new(bytes).take(MAX_PIECE_BYTES));
        parser.config_mut().expand_empty_elements = true;
        parser.config_mut().trim_text_start = true;
        let mut buffer = Vec::new();
        loop {
            match next(&mut parser, &mut buffer) {
                Ok(Event::Start(root)) if Tag::of(&root) == Tag::AuditFile => break,
                Ok(Event::Decl(declaration)) if may_declare => follow(&declaration, &mut parser),
                Ok(Event::Decl(_) | Event::Comment(_) | Event::PI(_)) => {}
                Err(refusal @ (Refusal::SaftDoctype | Refusal::SaftUnreadable { .. })) => return Err(refusal),
                Err(Refusal::SaftEncoding) if !may_declare => return Err(Refusal::SaftEncoding),
                _ => return Err(Refusal::SaftNotSaft),
            }
            may_declare = false;
        }
        Ok(Self { parser, buffer, text: String::new() })
    }

    /// The open element's next child, or `None` at its end.
    pub fn child(&mut self) -> Result<Option<Tag>> {
        loop {
            match next(&mut self.parser, &mut self.buffer)? {
                Event::Start(start) => return Ok(Some(Tag::of(&start))),
                Event::End(_) => return Ok(None),
                Event::Eof => return Err(Refusal::SaftTruncated),
                _ => {}
            }
        }
    }

    pub fn skip(&mut self) -> Result<()> {
        let mut depth = 1;
        while depth > 0 {
            match next(&mut self.parser, &mut self.buffer)? {
                Event::Start(_) if depth == MAX_SKIPPED_DEPTH => return Err(Refusal::SaftDamaged),
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Eof => return Err(Refusal::SaftTruncated),
                _ => {}
            }
        }
        Ok(())
    }

    /// The open element's text, trimmed.
    pub fn text(&mut self) -> Result<&str> {
        self.text.clear();
        // The space after `&amp;` is part of the text.
        self.parser.config_mut().trim_text_start = false;
        loop {
            match next(&mut self.parser, &mut self.buffer)? {
                Event::Text(text) => self.text.push_str(&text),
                Event::CData(text) => self.text.push_str(&text),
                Event::GeneralRef(reference) => self.text.push(resolve(&reference)),
                Event::End(_) => break,
                Event::Start(_) => return Err(Refusal::SaftDamaged),
                Event::Eof => return Err(Refusal::SaftTruncated),
                _ => {}
            }
            if self.text.len() > MAX_TEXT_BYTES {
                return Err(Refusal::SaftDamaged);
            }
        }
        self.parser.config_mut().trim_text_start = true;
        Ok(self.text.trim())
    }

    /// Reads what follows the root. A second file pasted there would otherwise be left out unnoticed.
    pub fn finish(mut self) -> Result<()> {
        loop {
            match next(&mut self.parser, &mut self.buffer)? {
                Event::Eof => return Ok(()),
                Event::Comment(_) | Event::PI(_) => {}
                // Some programs pad a file with NULs, or end it with Ctrl-Z.
                Event::Text(text) if text.bytes().all(|byte| byte <= b' ') => {}
                _ => return Err(Refusal::SaftDamaged),
            }
        }
    }
}

#[inline]
fn next<'b>(parser: &mut Parser, buffer: &'b mut Vec<u8>) -> Result<Event<'b>> {
    buffer.clear();
    parser.get_mut().set_limit(MAX_PIECE_BYTES);
    let event = parser.read_event_into(buffer);
    if parser.get_ref().limit() == 0 {
        return Err(Refusal::SaftDamaged);
    }
    match event {
        Ok(Event::DocType(_)) => Err(Refusal::SaftDoctype),
        Ok(event) => Ok(event),
        Err(error) => Err(refusal_for(&error, parser)),
    }
}

/// The parser's own words are left out: they can quote a buyer's data.
#[cold]
fn refusal_for(error: &Error, parser: &mut Parser) -> Refusal {
    match error {
        Error::Encoding(_) => Refusal::SaftEncoding,
        Error::Io(error) if error.get_ref().is_some_and(|cause| cause.is::<EncodingError>()) => Refusal::SaftEncoding,
        Error::Io(error) => unreadable(error),
        Error::Syntax(_) if parser.get_mut().fill_buf().is_ok_and(<[u8]>::is_empty) => Refusal::SaftTruncated,
        _ => Refusal::SaftDamaged,
    }
}

fn follow(declaration: &BytesDecl, parser: &mut Parser) {
    // The decoder takes the first `>` for the declaration's end, and panics at a change of encoding after that.
    if let Some(encoding) = declaration.encoder()
        && encoding.is_ascii_compatible()
        && !declaration.contains('>')
    {
        parser.get_mut().get_mut().set_encoding(encoding);
    }
}

/// An unknown one, such as `&nbsp;`, spoils a name at worst. In a figure it makes the figure unreadable.
fn resolve(reference: &BytesRef) -> char {
    let named = || resolve_xml_entity(reference)?.chars().next();
    reference.resolve_char_ref().ok().flatten().or_else(named).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Exact, with a point. Some programs write zero as `0E-8`.
pub fn decimal(text: &str) -> Option<Decimal> {
    text.parse().or_else(|_| Decimal::from_scientific(text)).ok()
}

/// `YYYY-MM-DD`, which a zone or a time may follow.
pub fn date(text: &str) -> Option<Date> {
    let (day, rest) = text.split_at_checked("YYYY-MM-DD".len())?;
    let day: Date = day.parse().ok()?;
    let is_whole = rest.is_empty() || rest.starts_with(['T', 'Z', '+', '-', ' ']);
    (is_whole && (1900..3000).contains(&day.year())).then_some(day)
}
