//! Reads the sales documents and the receipts.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::customers::Customers;
use super::sums::{Amounts, Band, Bands, Section, Sums};
use super::xml::{self, Tag, Xml};
use super::{Buyer, Invoice, Result, Status};
use crate::fiscal::text;
use crate::refusal::Refusal;

/// In euros. Under it, no sum over the largest file can overflow.
const MAX_AMOUNT: i64 = 1_000_000_000;
/// Of one document. Further ones are dropped.
const MAX_TEXTS: usize = 200;
const MAX_NUMBER_CHARS: usize = 100;
const STAMP_DUTY: &str = "IS";

/// Reads `SourceDocuments`. Transport and working documents are not sales.
pub fn read(xml: &mut Xml, customers: &Customers, sums: &mut Sums, each: &mut dyn FnMut(Invoice)) -> Result<()> {
    while let Some(tag) = xml.child()? {
        match tag {
            Tag::SalesInvoices => read_section(xml, Tag::Invoice, customers, &mut sums.sales, each)?,
            Tag::Payments => read_section(xml, Tag::Payment, customers, &mut sums.receipts, &mut drop)?,
            _ => xml.skip()?,
        }
    }
    Ok(())
}

fn read_section(
    xml: &mut Xml,
    entry: Tag,
    customers: &Customers,
    section: &mut Section,
    each: &mut dyn FnMut(Invoice),
) -> Result<()> {
    while let Some(tag) = xml.child()? {
        match tag {
            Tag::NumberOfEntries => section.stated_count = xml.text()?.parse().ok(),
            Tag::TotalDebit => section.stated_debit = xml::decimal(xml.text()?),
            Tag::TotalCredit => section.stated_credit = xml::decimal(xml.text()?),
            _ if tag == entry => each(Entry::read(xml, customers)?.add_to(section)?),
            _ => xml.skip()?,
        }
    }
    Ok(())
}

/// An invoice or a receipt, as far as it has been read.
#[derive(Default)]
struct Entry {
    number: String,
    kind: Option<String>,
    status: Option<Status>,
    date: Option<Date>,
    buyer: Option<Buyer>,
    net: Option<Decimal>,
    tax: Option<Decimal>,
    gross: Option<Decimal>,
    debit: Decimal,
    credit: Decimal,
    bands: Bands,
    texts: Vec<String>,
    references: Vec<String>,
}

impl Entry {
    fn read(xml: &mut Xml, customers: &Customers) -> Result<Self> {
        let mut entry = Self::default();
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::InvoiceNo | Tag::PaymentRefNo => entry.number = text::fit(xml.text()?, MAX_NUMBER_CHARS),
                Tag::InvoiceType | Tag::PaymentType => entry.kind = kind(xml.text()?),
                Tag::InvoiceDate | Tag::TransactionDate => entry.date = xml::date(xml.text()?),
                Tag::CustomerID => entry.buyer = customers.find(xml.text()?),
                Tag::DocumentStatus => entry.read_status(xml)?,
                Tag::Line => entry.read_line(xml)?,
                Tag::DocumentTotals => entry.read_totals(xml)?,
                _ => xml.skip()?,
            }
        }
        Ok(entry)
    }

    fn read_status(&mut self, xml: &mut Xml) -> Result<()> {
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::InvoiceStatus | Tag::PaymentStatus => self.status = xml.text()?.parse().ok(),
                _ => xml.skip()?,
            }
        }
        Ok(())
    }

    fn read_totals(&mut self, xml: &mut Xml) -> Result<()> {
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::NetTotal => self.net = Some(self.amount(xml, tag)?),
                Tag::TaxPayable => self.tax = Some(self.amount(xml, tag)?),
                Tag::GrossTotal => self.gross = Some(self.amount(xml, tag)?),
                _ => xml.skip()?,
            }
        }
        Ok(())
    }

    fn read_line(&mut self, xml: &mut Xml) -> Result<()> {
        let mut band = Band::default();
        let (mut debit, mut credit) = (Decimal::ZERO, Decimal::ZERO);
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::DebitAmount => debit = self.amount(xml, tag)?,
                Tag::CreditAmount => credit = self.amount(xml, tag)?,
                Tag::Tax => self.read_tax(xml, &mut band)?,
                Tag::TaxExemptionCode => band.exemption = code(xml.text()?).or(band.exemption),
                Tag::ProductDescription | Tag::Description => keep(&mut self.texts, xml.text()?),
                Tag::References | Tag::OrderReferences => self.read_references(xml)?,
                _ => xml.skip()?,
            }
        }
        self.debit += debit;
        self.credit += credit;
        // Some programs repeat the document's exemption on its taxed lines.
        if !band.rate.is_zero() {
            band.exemption = None;
        }
        self.bands.add(&band, credit - debit)
    }

    fn read_tax(&self, xml: &mut Xml, band: &mut Band) -> Result<()> {
        let mut is_stamp_duty = false;
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::TaxType => is_stamp_duty = xml.text()?.eq_ignore_ascii_case(STAMP_DUTY),
                Tag::TaxCountryRegion => band.region = code(xml.text()?).unwrap_or_default(),
                Tag::TaxPercentage => band.rate = rate(xml.text()?).ok_or_else(|| self.invalid(tag))?,
                _ => xml.skip()?,
            }
        }
        // Its percentage must not pass for a rate of VAT.
        if is_stamp_duty {
            band.rate = Decimal::ZERO;
            band.exemption.get_or_insert_with(|| STAMP_DUTY.to_owned());
        }
        Ok(())
    }

    fn read_references(&mut self, xml: &mut Xml) -> Result<()> {
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::Reference => {
                    let reference = xml.text()?;
                    keep(&mut self.references, reference);
                    keep(&mut self.texts, reference);
                }
                Tag::Reason | Tag::OriginatingON => keep(&mut self.texts, xml.text()?),
                _ => xml.skip()?,
            }
        }
        Ok(())
    }

    fn amount(&self, xml: &mut Xml, tag: Tag) -> Result<Decimal> {
        let amount = xml::decimal(xml.text()?);
        amount.filter(|amount| amount.abs() < Decimal::from(MAX_AMOUNT)).ok_or_else(|| self.invalid(tag))
    }

    fn invalid(&self, tag: Tag) -> Refusal {
        let element = tag.to_string();
        if self.number.is_empty() {
            return Refusal::SaftValueInvalid { element };
        }
        Refusal::SaftDocumentInvalid { element, number: self.number.clone() }
    }

    fn add_to(self, section: &mut Section) -> Result<Invoice> {
        if self.number.is_empty() {
            return Err(self.invalid(Tag::InvoiceNo));
        }
        let kind = self.kind.clone().ok_or_else(|| self.invalid(Tag::InvoiceType))?;
        let status = self.status.ok_or_else(|| self.invalid(Tag::DocumentStatus))?;
        let date = self.date.ok_or_else(|| self.invalid(Tag::InvoiceDate))?;
        let amounts = Amounts {
            net: self.net.ok_or_else(|| self.invalid(Tag::NetTotal))?,
            tax: self.tax.ok_or_else(|| self.invalid(Tag::TaxPayable))?,
            gross: self.gross.ok_or_else(|| self.invalid(Tag::GrossTotal))?,
        };
        section.count(&kind, status, amounts);
        if status.counts() {
            section.add_lines(self.debit, self.credit, &self.bands)?;
        }
        let (net, tax, gross) = amounts.in_cents();
        let Self { number, buyer, texts, references, bands, .. } = self;
        let mut invoice =
            Invoice { number, kind, status, date, net, tax, gross, vat: Vec::new(), buyer, texts, references };
        invoice.vat = bands.of_document(invoice.is_credit(), tax);
        Ok(invoice)
    }
}

fn keep(texts: &mut Vec<String>, text: &str) {
    if !text.is_empty() && texts.len() < MAX_TEXTS && !texts.iter().any(|kept| kept == text) {
        texts.push(text.to_owned());
    }
}

fn kind(text: &str) -> Option<String> {
    (text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| text.to_ascii_uppercase())
}

/// A region or an exemption, such as `PT-MA` or `M40`.
fn code(text: &str) -> Option<String> {
    (1..=12).contains(&text.len()).then(|| text.to_ascii_uppercase())
}

fn rate(text: &str) -> Option<Decimal> {
    let rate = xml::decimal(text)?;
    (Decimal::ZERO..=Decimal::ONE_HUNDRED).contains(&rate).then(|| rate.normalize())
}
