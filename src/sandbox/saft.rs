//! Writes a provider's documents as a billing SAF-T (PT), version 1.04_01.

use std::collections::HashMap;
use std::fmt::{Display, Write as _};
use std::io::{Cursor, Write as _};

use jiff::civil::Date;
use quick_xml::escape::escape;
use rust_decimal::Decimal;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::held::{HeldCustomer, HeldDocument, HeldLine, HeldState, HeldType};
use super::ledger::{FINAL_CONSUMER, TAXES, is_valid_nif};

const UNKNOWN: &str = "Desconhecido";

/// It holds those of `documents` that are issued, are not receipts, and are dated from `from` to `to`.
#[derive(Clone)]
pub struct SaftFile {
    pub tax_id: String,
    pub from: Date,
    pub to: Date,
    pub documents: Vec<HeldDocument>,
}

impl SaftFile {
    pub fn new(tax_id: &str, from: Date, to: Date, documents: Vec<HeldDocument>) -> Self {
        Self { tax_id: tax_id.to_owned(), from, to, documents }
    }

    /// A document that no simulator holds: one line at 23%, to a consumidor final. `number` is like `FT A/12`.
    pub fn document(number: &str, date: Date, total: i64, text: &str) -> HeldDocument {
        let (kind, place) = number.split_once(' ').expect("a number starts with its type");
        let line = HeldLine {
            text: text.to_owned(),
            quantity: Decimal::ONE,
            rate: 23.into(),
            region: "PT".into(),
            gross: total,
            ..HeldLine::default()
        };
        HeldDocument {
            id: number.to_owned(),
            kind: kind.parse().expect("a known type"),
            state: HeldState::Final,
            series: place.split('/').next().unwrap_or_default().to_owned(),
            number: Some(number.to_owned()),
            date,
            total,
            tax: (total * 23 * 2 + 123) / (123 * 2),
            buyer: HeldCustomer { name: "Consumidor Final".into(), ..HeldCustomer::default() },
            lines: vec![line],
            by_hand: true,
            ..HeldDocument::default()
        }
    }

    /// In Windows-1252, as it declares.
    pub fn bytes(&self) -> Vec<u8> {
        encoding_rs::WINDOWS_1252.encode(&self.text()).0.into_owned()
    }

    pub fn zipped(&self) -> Vec<u8> {
        zip_of(&[("saft.xml", &self.bytes())])
    }

    pub fn text(&self) -> String {
        let is_listed = |held: &&HeldDocument| {
            held.number.is_some() && held.kind != HeldType::RC && (self.from..=self.to).contains(&held.date)
        };
        let listed: Vec<&HeldDocument> = self.documents.iter().filter(is_listed).collect();
        let mut out = Out(String::from("<?xml version=\"1.0\" encoding=\"Windows-1252\"?>\n"));
        out.0.push_str("<AuditFile xmlns=\"urn:OECD:StandardAuditFile-Tax:PT_1.04_01\">\n");
        out.element("Header", |out| self.write_header(out));
        let mut customers = HashMap::new();
        out.element("MasterFiles", |out| {
            for document in &listed {
                let next = customers.len() + 1;
                customers.entry(identity(&document.buyer)).or_insert_with(|| {
                    out.element("Customer", |out| write_customer(out, next, &document.buyer));
                    next
                });
            }
        });
        let numbers: HashMap<&str, &str> =
            self.documents.iter().filter_map(|held| Some((held.id.as_str(), held.number.as_deref()?))).collect();
        out.element("SourceDocuments", |out| {
            out.element("SalesInvoices", |out| {
                write_control_totals(out, &listed);
                for document in &listed {
                    let parent = document.parent.as_deref().and_then(|id| numbers.get(id).copied());
                    let customer = customers[&identity(&document.buyer)];
                    out.element("Invoice", |out| write_invoice(out, document, customer, parent));
                }
            });
        });
        out.0 + "</AuditFile>\n"
    }

    fn write_header(&self, out: &mut Out) {
        out.field("AuditFileVersion", "1.04_01");
        out.field("CompanyID", &self.tax_id);
        out.field("TaxRegistrationNumber", &self.tax_id);
        out.field("TaxAccountingBasis", "F");
        out.field("CompanyName", "Empresa de Demonstração, Lda");
        out.element("CompanyAddress", |out| write_address(out, "PT"));
        out.field("FiscalYear", self.from.year());
        out.field("StartDate", self.from);
        out.field("EndDate", self.to);
        out.field("CurrencyCode", "EUR");
        out.field("DateCreated", self.to);
        out.field("TaxEntity", "Global");
        out.field("ProductCompanyTaxID", FINAL_CONSUMER);
        out.field("SoftwareCertificateNumber", 0);
        out.field("ProductID", "Simulador/Exemplo");
        out.field("ProductVersion", 1);
    }
}

/// The invented NIF that a simulated account's own SAF-T has.
pub fn account_nif(account: &str) -> String {
    let start = 59_998_000 + account.bytes().map(usize::from).sum::<usize>();
    (0..10).map(|digit| format!("{start}{digit}")).find(|nif| is_valid_nif(nif)).expect("one check digit fits")
}

/// Each entry is a name and its content.
pub fn zip_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(name, SimpleFileOptions::default()).expect("the names differ");
        archive.write_all(content).expect("memory can be written to");
    }
    archive.finish().expect("memory can be written to").into_inner()
}

struct Out(String);

impl Out {
    fn element(&mut self, name: &str, children: impl FnOnce(&mut Self)) {
        writeln!(self.0, "<{name}>").expect("a string can be written to");
        children(self);
        writeln!(self.0, "</{name}>").expect("a string can be written to");
    }

    fn field(&mut self, name: &str, value: impl Display) {
        writeln!(self.0, "  <{name}>{}</{name}>", escape(value.to_string())).expect("a string can be written to");
    }
}

fn identity(buyer: &HeldCustomer) -> (&str, Option<&str>) {
    (&buyer.name, buyer.tax_id.as_deref())
}

fn write_customer(out: &mut Out, id: usize, buyer: &HeldCustomer) {
    let tax_id = buyer.tax_id.as_deref().unwrap_or(FINAL_CONSUMER);
    let country = buyer.country.as_deref().filter(|country| country.len() == 2);
    out.field("CustomerID", id);
    out.field("AccountID", UNKNOWN);
    out.field("CustomerTaxID", country.and_then(|prefix| tax_id.strip_prefix(prefix)).unwrap_or(tax_id));
    out.field("CompanyName", &buyer.name);
    out.element("BillingAddress", |out| write_address(out, country.unwrap_or(UNKNOWN)));
    out.field("SelfBillingIndicator", 0);
}

fn write_address(out: &mut Out, country: &str) {
    for name in ["AddressDetail", "City", "PostalCode"] {
        out.field(name, UNKNOWN);
    }
    out.field("Country", country);
}

fn write_control_totals(out: &mut Out, documents: &[&HeldDocument]) {
    let sum = |of_credit_notes: bool| -> Decimal {
        let standing = documents.iter().filter(|held| held.state == HeldState::Final);
        let on_this_side = standing.filter(|held| (held.kind == HeldType::NC) == of_credit_notes);
        on_this_side.flat_map(|held| &held.lines).map(net).sum()
    };
    out.field("NumberOfEntries", documents.len());
    out.field("TotalDebit", sum(true));
    out.field("TotalCredit", sum(false));
}

fn write_invoice(out: &mut Out, document: &HeldDocument, customer: usize, parent: Option<&str>) {
    let entered = format!("{}T12:00:00", document.date);
    out.field("InvoiceNo", document.number.as_deref().unwrap_or_default());
    out.field("ATCUD", 0);
    out.element("DocumentStatus", |out| {
        out.field("InvoiceStatus", if document.state == HeldState::Final { "N" } else { "A" });
        out.field("InvoiceStatusDate", &entered);
        out.field("SourceID", 1);
        out.field("SourceBilling", "P");
    });
    // As long as a real signature.
    out.field("Hash", "0".repeat(172));
    out.field("HashControl", 1);
    out.field("InvoiceDate", document.date);
    out.field("InvoiceType", document.kind);
    out.element("SpecialRegimes", |out| {
        for name in ["SelfBillingIndicator", "CashVATSchemeIndicator", "ThirdPartiesBillingIndicator"] {
            out.field(name, 0);
        }
    });
    out.field("SourceID", 1);
    out.field("SystemEntryDate", &entered);
    out.field("CustomerID", customer);
    for (line, position) in document.lines.iter().zip(1..) {
        out.element("Line", |out| write_line(out, document, line, position, parent));
    }
    out.element("DocumentTotals", |out| {
        out.field("TaxPayable", Decimal::new(document.tax, 2));
        out.field("NetTotal", Decimal::new(document.total - document.tax, 2));
        out.field("GrossTotal", Decimal::new(document.total, 2));
    });
}

fn write_line(out: &mut Out, document: &HeldDocument, line: &HeldLine, position: usize, parent: Option<&str>) {
    out.field("LineNumber", position);
    out.field("ProductCode", 1);
    out.field("ProductDescription", "Venda");
    out.field("Quantity", line.quantity);
    out.field("UnitOfMeasure", "un");
    out.field("UnitPrice", net(line).checked_div(line.quantity).unwrap_or_default().round_dp(6));
    out.field("TaxPointDate", document.date);
    if let Some(parent) = parent {
        out.element("References", |out| out.field("Reference", parent));
    }
    out.field("Description", &line.text);
    out.field(if document.kind == HeldType::NC { "DebitAmount" } else { "CreditAmount" }, net(line));
    let known = TAXES.iter().find(|(region, rate, _)| *region == line.region && Decimal::from(*rate) == line.rate);
    out.element("Tax", |out| {
        out.field("TaxType", "IVA");
        out.field("TaxCountryRegion", &line.region);
        out.field("TaxCode", known.map_or("OUT", |(_, _, code)| code));
        out.field("TaxPercentage", line.rate);
    });
    if let Some(code) = document.exemption.as_ref().filter(|_| line.rate.is_zero()) {
        out.field("TaxExemptionReason", "Motivo de isenção");
        out.field("TaxExemptionCode", code);
    }
}

/// In euros.
fn net(line: &HeldLine) -> Decimal {
    (Decimal::from(line.gross) / (Decimal::ONE_HUNDRED + line.rate)).round_dp(4)
}
