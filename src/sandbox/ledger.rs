//! The bookkeeping that the simulated providers share: series, taxes, documents and their indexes.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::held::{HeldCustomer, HeldDocument, HeldLine, HeldState, HeldType, Quirks, SentEmail};
use super::wire::{Answer, Reply};

const FIRST_DOCUMENT_ID: usize = 9001;
const FIRST_CUSTOMER_ID: usize = 501;
const FIRST_SEQUENCE_ID: usize = 7000;
const FIRST_TAX_ID: usize = 11;
pub const TYPES: [HeldType; 4] = [HeldType::FT, HeldType::FR, HeldType::RC, HeldType::NC];
pub const FINAL_CONSUMER: &str = "999999990";
pub const EXEMPTIONS: &str = "M01 M02 M04 M05 M06 M07 M09 M10 M11 M12 M13 M14 M15 M16 M19 M20 M21 M25 M30 M31 M32 M33 \
    M35 M40 M41 M42 M43 M44 M45 M46 M99";

/// Region, rate and band. The first is the account's default. A tax's id is its place, so a new one goes last.
pub const TAXES: [(&str, i64, &str); 15] = [
    ("PT", 23, "NOR"),
    ("PT", 13, "INT"),
    ("PT", 6, "RED"),
    ("PT-MA", 22, "NOR"),
    ("PT-MA", 12, "INT"),
    ("PT-MA", 4, "RED"),
    ("PT-AC", 16, "NOR"),
    ("PT-AC", 9, "INT"),
    ("PT-AC", 4, "RED"),
    ("ES", 21, "NOR"),
    ("FR", 20, "NOR"),
    ("DE", 19, "NOR"),
    ("IE", 23, "NOR"),
    ("PT", 0, "ISE"),
    ("GR", 24, "NOR"),
];
pub const EXEMPT_TAX: usize = 13;

pub fn tax_id(tax: usize) -> usize {
    FIRST_TAX_ID + tax
}

/// One document type's run of numbers within a series.
#[derive(Serialize, Deserialize)]
pub struct Sequence {
    pub id: usize,
    pub name: String,
    pub kind: HeldType,
    pub registered: bool,
    pub issued: usize,
    pub last_date: Date,
}

#[derive(Debug)]
pub enum Refusal {
    NotDraft,
    Unregistered,
    Empty,
    ExemptionMissing,
    DateBehind(Date),
    ExceedsOriginal,
}

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    pub account: String,
    #[serde(skip)]
    pub quirks: Quirks,
    pub credentials_changed: usize,
    pub quota_exhausted: bool,
    /// What a receipt's number starts with, where that is not `RC`.
    #[serde(default)]
    pub receipt_code: Option<String>,
    /// The default series comes first.
    pub sequences: Vec<Sequence>,
    pub documents: Vec<HeldDocument>,
    pub customers: Vec<HeldCustomer>,
    pub emails: Vec<SentEmail>,
    pub changed: BTreeSet<usize>,
    pub by_number: HashMap<String, usize>,
    by_reference: HashMap<String, Vec<usize>>,
    by_date: BTreeSet<(Date, usize)>,
    /// When the requests of the last minute came, while there is a limit on them.
    #[serde(skip)]
    admitted: VecDeque<Timestamp>,
    /// The provider's own way to a document's total and VAT.
    #[serde(skip, default = "no_totals")]
    pub totals: Totals,
}

type Totals = fn(&HeldDocument, &Quirks) -> (i64, i64);

fn no_totals() -> Totals {
    |_, _| unreachable!("loading a ledger gives it its provider's totals")
}

impl Ledger {
    pub fn new(account: &str, totals: Totals) -> Self {
        let mut ledger = Self {
            account: account.to_owned(),
            quirks: Quirks::default(),
            credentials_changed: 0,
            quota_exhausted: false,
            receipt_code: None,
            sequences: Vec::new(),
            documents: Vec::new(),
            customers: Vec::new(),
            emails: Vec::new(),
            changed: BTreeSet::new(),
            by_number: HashMap::new(),
            by_reference: HashMap::new(),
            by_date: BTreeSet::new(),
            admitted: VecDeque::new(),
            totals,
        };
        ledger.add_series("OUTRA", true);
        ledger.add_series("WEB", true);
        ledger
    }

    pub fn secret(&self) -> String {
        format!("segredo-{}-{}", self.account, self.credentials_changed)
    }

    /// Counts a request, or refuses it for being over the account's limit.
    pub fn admit(&mut self, now: Timestamp) -> Answer<()> {
        let Some(limit) = self.quirks.requests_per_minute else { return Ok(()) };
        self.admitted.retain(|&time| now < time + Duration::from_secs(60));
        if self.admitted.len() >= limit {
            return Err(Reply::new(429, "text/html", "Too Many Requests"));
        }
        self.admitted.push_back(now);
        Ok(())
    }

    pub fn add_series(&mut self, name: &str, registered: bool) {
        for kind in TYPES {
            let id = FIRST_SEQUENCE_ID + self.sequences.len();
            match self.sequences.iter_mut().find(|sequence| sequence.name == name && sequence.kind == kind) {
                Some(sequence) => sequence.registered = registered,
                None => {
                    let name = name.to_owned();
                    self.sequences.push(Sequence { id, name, kind, registered, issued: 0, last_date: Date::MIN });
                }
            }
        }
    }

    pub fn sequence_named(&self, name: &str, kind: HeldType) -> Option<&Sequence> {
        self.sequences.iter().find(|sequence| sequence.name == name && sequence.kind == kind)
    }

    pub fn sequence_with_id(&self, id: &str, kind: HeldType) -> Option<&Sequence> {
        self.sequences.iter().find(|sequence| id.parse() == Ok(sequence.id) && sequence.kind == kind)
    }

    pub fn sequence_of(&self, document: &HeldDocument) -> &Sequence {
        self.sequence_named(&document.series, document.kind).expect("a document's series exists")
    }

    /// The place in `documents` of the one with this id.
    pub fn find(&self, id: &str) -> Option<usize> {
        id.parse::<usize>().ok()?.checked_sub(FIRST_DOCUMENT_ID).filter(|at| *at < self.documents.len())
    }

    pub fn with_reference(&self, reference: &str) -> Vec<usize> {
        self.by_reference.get(reference).cloned().unwrap_or_default()
    }

    pub fn dated(&self, from: Date, to: Date) -> Vec<usize> {
        let later = self.by_date.range((from, 0)..);
        later.take_while(|(date, _)| *date <= to).map(|(_, at)| *at).collect()
    }

    pub fn is_searchable(&self, document: &HeldDocument, now: Timestamp) -> bool {
        document.created_at + self.quirks.search_lag <= now
            && !(self.quirks.search_misses_drafts && document.state == HeldState::Draft)
    }

    /// What the issued receipts or credit notes of a document add up to.
    pub fn children_total(&self, document: &HeldDocument, kind: HeldType) -> i64 {
        let children = document.children.iter().map(|at| &self.documents[*at]);
        children.filter(|child| child.kind == kind && child.state == HeldState::Final).map(|child| child.total).sum()
    }

    pub fn unpaid(&self, document: &HeldDocument) -> i64 {
        if document.kind == HeldType::FR {
            0
        } else {
            self.owed(document) - self.children_total(document, HeldType::RC)
        }
    }

    pub fn owed(&self, document: &HeldDocument) -> i64 {
        if self.quirks.retention_not_deducted { document.total } else { document.total - document.withheld }
    }

    pub fn line(&self, text: String, quantity: Decimal, price: Decimal, tax: usize) -> HeldLine {
        let price = if self.quirks.keeps_price_decimals { price } else { price.trunc_with_scale(2) };
        let unit_price = price + Decimal::new(self.quirks.price_skew, 2);
        let (region, rate, _) = TAXES[tax];
        HeldLine { text, quantity, unit_price, tax, rate: rate.into(), region: region.into(), ..HeldLine::default() }
    }

    pub fn add_customer(&mut self, mut customer: HeldCustomer) -> usize {
        customer.id = (self.customers.len() + FIRST_CUSTOMER_ID).to_string();
        self.customers.push(customer);
        self.customers.len() - 1
    }

    pub fn find_customer(&self, id: &str) -> Option<usize> {
        id.parse::<usize>().ok()?.checked_sub(FIRST_CUSTOMER_ID).filter(|at| *at < self.customers.len())
    }

    pub fn add(&mut self, document: HeldDocument, now: Timestamp) -> usize {
        let at = self.documents.len();
        let id = (FIRST_DOCUMENT_ID + at).to_string();
        self.documents.push(HeldDocument { id, created_at: now, ..document });
        self.edit(at, |_| ());
        at
    }

    /// The one way to change a document, so that its totals and the indexes follow.
    pub fn edit(&mut self, at: usize, change: impl FnOnce(&mut HeldDocument)) {
        let document = &mut self.documents[at];
        self.by_date.remove(&(document.date, at));
        if let Some(same) = self.by_reference.get_mut(&document.reference) {
            same.retain(|other| *other != at);
        }
        change(document);
        if document.state == HeldState::Draft && document.kind != HeldType::RC {
            for line in &mut document.lines {
                let (net, vat) = line.amounts(document.prices_include_vat);
                line.gross = self.quirks.cents(net + vat);
            }
            (document.total, document.tax) = (self.totals)(document, &self.quirks);
            if self.quirks.retention_ignored {
                document.retention = Decimal::ZERO;
            }
            let net: Decimal = document.lines.iter().map(|line| line.amounts(document.prices_include_vat).0).sum();
            document.withheld = self.quirks.cents(net * document.retention / Decimal::ONE_HUNDRED);
        }
        self.by_date.insert((document.date, at));
        if !document.reference.is_empty() {
            let same = self.by_reference.entry(document.reference.clone()).or_default();
            same.insert(same.partition_point(|other| *other < at), at);
        }
        self.changed.insert(at);
        let parent = document.parent.clone().and_then(|id| self.find(&id));
        if let Some(parent) = parent.map(|at| &mut self.documents[at]).filter(|parent| !parent.children.contains(&at)) {
            parent.children.push(at);
        }
    }

    pub fn check_date(&self, document: &HeldDocument) -> Result<(), Refusal> {
        let last = self.sequence_of(document).last_date;
        if document.date < last { Err(Refusal::DateBehind(last)) } else { Ok(()) }
    }

    pub fn check_issuable(&self, document: &HeldDocument) -> Result<(), Refusal> {
        let original = document.parent.as_ref().and_then(|id| self.find(id)).map(|at| &self.documents[at]);
        let room = original.map_or(i64::MAX, |original| original.total - self.children_total(original, document.kind));
        if document.state != HeldState::Draft {
            return Err(Refusal::NotDraft);
        }
        if !self.sequence_of(document).registered {
            return Err(Refusal::Unregistered);
        }
        if document.total <= 0 {
            return Err(Refusal::Empty);
        }
        if document.exemption.is_none() && document.lines.iter().any(|line| line.tax == EXEMPT_TAX) {
            return Err(Refusal::ExemptionMissing);
        }
        // Receipts are not capped: nothing says that the real providers refuse a second one.
        if document.kind == HeldType::NC && document.total > room {
            return Err(Refusal::ExceedsOriginal);
        }
        self.check_date(document)
    }

    pub fn finalise(&mut self, at: usize) -> Result<(), Refusal> {
        self.check_issuable(&self.documents[at])?;
        self.give_number(at);
        Ok(())
    }

    pub fn give_number(&mut self, at: usize) {
        let document = &self.documents[at];
        let sequence = self
            .sequences
            .iter_mut()
            .find(|sequence| sequence.name == document.series && sequence.kind == document.kind);
        let sequence = sequence.expect("a document's series exists");
        sequence.issued += 1;
        sequence.last_date = sequence.last_date.max(document.date);
        let position = sequence.issued;
        let own_code = self.receipt_code.clone().filter(|_| document.kind == HeldType::RC);
        let code = own_code.unwrap_or_else(|| document.kind.to_string());
        let number = format!("{code} {}/{position}", sequence.name);
        self.by_number.insert(number.clone(), at);
        self.edit(at, |issued| {
            issued.state = HeldState::Final;
            issued.position = position;
            issued.number = Some(number);
        });
    }

    /// Moves a document that is in state `from` to `to`, and says whether it was.
    pub fn change_state(&mut self, at: usize, from: HeldState, to: HeldState) -> bool {
        let allowed = self.documents[at].state == from;
        if allowed {
            self.edit(at, |document| document.state = to);
        }
        allowed
    }

    /// Issues `receipt` for the invoice at `invoice`. Receipts have no draft.
    pub fn pay(&mut self, invoice: usize, receipt: HeldDocument, now: Timestamp) -> Result<usize, Refusal> {
        let invoice = &self.documents[invoice];
        let parent = Some(invoice.id.clone());
        let buyer = invoice.buyer.clone();
        let notes = receipt.reference.clone();
        let tax = invoice.tax * receipt.total / invoice.total.max(1);
        let receipt = HeldDocument { kind: HeldType::RC, parent, buyer, notes, tax, ..receipt };
        self.check_issuable(&receipt)?;
        let at = self.add(receipt, now);
        self.give_number(at);
        Ok(at)
    }

    pub fn send_email(&mut self, at: usize, to: String) {
        self.documents[at].emailed = true;
        self.emails.push(SentEmail { document: self.documents[at].id.clone(), to });
    }
}

pub fn lisbon_day(now: Timestamp) -> Date {
    now.in_tz("Europe/Lisbon").expect("the time zones are bundled").date()
}

pub fn is_valid_nif(nif: &str) -> bool {
    let weighted = || nif.bytes().zip((2..=9).rev()).map(|(digit, weight)| u32::from(digit - b'0') * weight);
    nif.len() == 9
        && nif.bytes().all(|digit| digit.is_ascii_digit())
        && u32::from(nif.as_bytes()[8] - b'0') == weighted().sum::<u32>() * 10 % 11 % 10
}

/// A one-page PDF that says what it is.
pub fn pdf(document: &HeldDocument) -> Reply {
    let name = document.number.as_deref().unwrap_or("Rascunho").replace(['(', ')', '\\'], "");
    let page = format!("BT /F1 14 Tf 60 780 Td ({name}: documento simulado / simulated document) Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        &format!("<</Length {}>>\nstream\n{page}\nendstream", page.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ];
    let mut file = String::from("%PDF-1.4\n");
    let mut table = String::from("xref\n0 6\n0000000000 65535 f \n");
    for (object, id) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{id} 0 obj\n{object}\nendobj\n");
    }
    let end = format!("{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    Reply::new(200, "application/pdf", file + &end)
}
