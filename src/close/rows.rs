//! The rows of each of the report's tables, in the order of `columns::of`.

use std::collections::{BTreeMap, HashMap};

use super::clearing::PayoutLine;
use super::tables::Value::{self, Day, Empty, Euros, Id, Money, Rate, Text};
use super::tables::{Row, Topic};
use super::{Account, Difference, DifferenceKind, DocumentLine, Entry, Outcome, Payout, Report, Side, Unpaid};
use crate::app::Company;
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, VatBand};
use crate::store::SaleId;
use crate::store::closing::closings::Figures;
use crate::words::{self, Args, Language};

pub(super) struct Rows<'a> {
    pub report: &'a Report,
    pub company: &'a Company,
    pub language: Language,
    pub outcomes: HashMap<Outcome, String>,
}

pub(super) fn row(sale: Option<SaleId>, values: impl Into<Vec<Value>>) -> Row {
    Row { values: values.into(), sale }
}

fn text(text: Option<&String>) -> Value {
    text.cloned().map_or(Empty, Text)
}

fn currency_code(currency: &str) -> Value {
    Text(currency.to_uppercase())
}

fn vat_row(band: &VatBand) -> Row {
    let VatBand { region, rate, exemption, net, tax } = band;
    row(
        None,
        [Text(region.clone()), Rate(*rate), text(exemption.as_ref()), Euros(*net), Euros(*tax), Euros(*net + *tax)],
    )
}

fn unpaid_row(invoice: &Unpaid) -> Row {
    let names = [Day(invoice.tax_point), Id(invoice.documents.join(", ")), Text(invoice.id.clone())];
    let amounts = [invoice.total, invoice.received, invoice.outstanding].map(Euros);
    row(Some(invoice.sale_id), [names, amounts].concat())
}

fn amount_and_currency(difference: &Difference) -> (Value, Value) {
    difference
        .amount
        .as_ref()
        .map_or((Empty, Empty), |(amount, unit)| (Money(*amount, unit.clone()), currency_code(unit)))
}

impl Rows<'_> {
    pub fn say(&self, name: &str) -> String {
        self.language.say(&format!("close-{name}"), &Args::new())
    }

    pub fn of(&self, topic: Topic) -> Vec<Row> {
        let Report { status, figures, disputes, documents, clearing, payouts, .. } = self.report;
        match topic {
            Topic::Summary => self.summary(),
            Topic::Differences => status.differences.iter().map(|difference| self.difference(difference)).collect(),
            Topic::Accounted => self.accounted(),
            Topic::Payments => self.entries(),
            Topic::Disputes => disputes.iter().map(|entry| self.dispute(entry)).collect(),
            Topic::Unpaid => self.report.unpaid.iter().map(unpaid_row).collect(),
            Topic::Vat => figures.vat.iter().map(vat_row).collect(),
            Topic::Documents => documents.iter().map(|line| self.document(line)).collect(),
            Topic::Bridge => self.bridge(),
            Topic::Late => self.shifted(documents),
            Topic::DatedElsewhere => self.shifted(&self.report.dated_elsewhere),
            Topic::ReverseCharge => self.reverse_charges(),
            Topic::Oss => self.oss(),
            Topic::Clearing => clearing.iter().flat_map(|account| self.account(account)).collect(),
            Topic::Payouts => payouts.iter().map(|payout| self.payout(payout)).collect(),
            Topic::PayoutLines => payouts.iter().flat_map(|payout| self.payout_lines(payout)).collect(),
        }
    }

    fn time(&self, time: jiff::Timestamp) -> String {
        self.company.policy().time_zone.to_datetime(time).strftime("%d/%m/%Y %H:%M").to_string()
    }

    fn side(&self, side: &Side) -> Value {
        let Some(time) = side.up_to else { return Text(self.say("never-read")) };
        let key = if side.checked { "close-read" } else { "close-read-not-checked" };
        Text(self.language.say(key, &words::args([("time", &self.time(time))])))
    }

    fn summary(&self) -> Vec<Row> {
        let Report { status, figures, payments, refunds, .. } = self.report;
        let gap = |entries: &[Entry], outcomes: &[Outcome]| {
            Euros(entries.iter().filter(|entry| outcomes.contains(&entry.outcome)).map(Entry::gap).sum())
        };
        let settled = [Outcome::NoneNeeded, Outcome::Accepted, Outcome::NotPaid];
        let open = [Outcome::Open, Outcome::Differs];
        let tax = |figures: &Figures| Euros(figures.vat_in_portugal());
        let mut items = vec![
            ("verdict", Text(self.say(status.verdict().into()))),
            ("stripe", self.side(&status.stripe)),
            ("provider", self.side(&status.provider)),
            ("stripe_total", Euros(figures.stripe_total)),
            ("documented_total", Euros(figures.documented_total)),
        ];
        items.extend(withheld_item(payments));
        items.extend([
            ("payments_accounted", gap(payments, &settled)),
            ("payments_open", gap(payments, &open)),
            ("refunded_total", Euros(figures.refunded_total)),
            ("refunds_credited_total", Euros(figures.refunds_credited_total)),
        ]);
        items.extend(withheld_item(refunds));
        items.extend([
            ("refunds_accounted", gap(refunds, &settled)),
            ("refunds_open", gap(refunds, &open)),
            ("tax", tax(figures)),
            ("foreign_tax", Euros(self.report.bridge.by_tax_point.abroad)),
            ("rounding_total", Euros(self.report.rounding_total)),
        ]);
        if !self.report.unpaid.is_empty() {
            items.push(("outstanding", Euros(self.report.unpaid.iter().map(|invoice| invoice.outstanding).sum())));
        }
        let unconverted = payments.iter().chain(refunds).filter(|entry| entry.euros.is_none()).count();
        if unconverted > 0 {
            items.push(("unconverted", Text(unconverted.to_string())));
        }
        if let Some(signed) = &status.sign_off {
            items.push(("signed", Text(format!("{}, {}", signed.signed_by, self.time(signed.signed_at)))));
            items.extend(signed.note.clone().map(|note| ("signed_note", Text(note))));
            if let Some(file) = &signed.saft {
                items.push(("signed_saft", Text(file.describe(self.language))));
                items.push(("signed_saft_hash", Text(file.sha256.clone())));
            }
        }
        if let Some(signed) = self.report.signed_otherwise() {
            items.extend([
                ("signed_stripe_total", Euros(signed.stripe_total)),
                ("signed_documented_total", Euros(signed.documented_total)),
                ("signed_refunded_total", Euros(signed.refunded_total)),
                ("signed_refunds_credited_total", Euros(signed.refunds_credited_total)),
                ("signed_tax", tax(signed)),
            ]);
        }
        for earlier in &self.report.earlier_sign_offs {
            let signed = &earlier.signed;
            items.push(("earlier", Text(format!("{}, {}", signed.signed_by, self.time(signed.signed_at)))));
            items.extend(signed.note.clone().map(|note| ("signed_note", Text(note))));
        }
        items.into_iter().map(|(name, value)| row(None, [Text(self.say(&format!("item-{name}"))), value])).collect()
    }

    fn difference(&self, difference: &Difference) -> Row {
        let kind = Text(difference.title(self.language));
        let (amount, currency) = amount_and_currency(difference);
        // Its id only names the service, which its reason does too.
        let id = if difference.kind == DifferenceKind::NotChecked { Empty } else { Id(difference.id.clone()) };
        let day = difference.day.map_or(Empty, Day);
        row(difference.sale_id, [kind, id, day, amount, currency, Text(difference.why(self.language))])
    }

    fn outcome(&self, entry: &Entry) -> Value {
        let outcome = &self.outcomes[&entry.outcome];
        match entry.reason {
            Some(code) => Text(format!("{outcome}: {}", code.title(self.language))),
            None => Text(outcome.clone()),
        }
    }

    /// An entry that a finding's explanation settled is listed once, as that finding.
    fn accounted(&self) -> Vec<Row> {
        let Report { status, payments, refunds, .. } = self.report;
        let entries = payments
            .iter()
            .chain(refunds)
            .filter(|entry| matches!(entry.outcome, Outcome::NoneNeeded | Outcome::Accepted) && !entry.is_explained);
        let entries = entries.map(|entry| {
            let id = Id(entry.id.clone());
            let (amount, currency) = match entry.outcome {
                Outcome::Accepted => (entry.gap(), "eur"),
                _ => (entry.amount, entry.currency.as_str()),
            };
            let why = self.outcome(entry);
            let note = text(entry.note.as_ref());
            row(
                entry.sale_id,
                [id, Day(entry.day), Money(amount, currency.to_owned()), currency_code(currency), why, note],
            )
        });
        let explained = status.explained.iter().map(|difference| {
            let (amount, currency) = amount_and_currency(difference);
            let why = Text(difference.why(self.language));
            let author = difference.explained_by.as_deref().unwrap_or_default();
            let note = Text(super::entries::note_with_author(difference.note.clone(), author));
            row(
                difference.sale_id,
                [Id(difference.id.clone()), difference.day.map_or(Empty, Day), amount, currency, why, note],
            )
        });
        explained.chain(entries).collect()
    }

    /// By day, with refunds negative.
    fn entries(&self) -> Vec<Row> {
        let payment = self.say("category-charge");
        let refund = self.say("category-refund");
        let payments = self.report.payments.iter().map(|entry| (entry, &payment, 1));
        let mut all: Vec<_> = payments.chain(self.report.refunds.iter().map(|entry| (entry, &refund, -1))).collect();
        all.sort_by_key(|(entry, ..)| entry.day);
        let entry = |(entry, kind, sign): (&Entry, &String, i64)| {
            let values = [
                Day(entry.day),
                Text(kind.clone()),
                Id(entry.id.clone()),
                Money(entry.amount * sign, entry.currency.clone()),
                currency_code(&entry.currency),
                entry.euros.map_or(Empty, |euros| Euros(euros * sign)),
                Text(entry.documents.join(", ")),
                entry.document_date.map_or(Empty, Day),
                Euros(entry.documented * sign),
                self.outcome(entry),
                text(entry.note.as_ref()),
                Text(entry.replaced.join(", ")),
            ];
            row(entry.sale_id, values)
        };
        all.into_iter().map(entry).collect()
    }

    fn dispute(&self, entry: &Entry) -> Row {
        let id = Id(entry.id.clone());
        let amount = Money(entry.amount, entry.currency.clone());
        let documents = Text(entry.documents.join(", "));
        let note = text(entry.note.as_ref());
        row(
            entry.sale_id,
            [Day(entry.day), id, amount, currency_code(&entry.currency), documents, self.outcome(entry), note],
        )
    }

    fn document(&self, line: &DocumentLine) -> Row {
        let remarks = [(line.cancelled, "cancelled"), (line.replaced, "replaced"), (line.by_hand, "by-hand")];
        let remarks: Vec<_> = remarks.iter().filter(|(applies, _)| *applies).map(|(_, name)| self.say(name)).collect();
        let names = [Day(line.date), Id(line.number.clone()), Text(line.sale.clone()), line.paid_on.map_or(Empty, Day)];
        let amounts = [line.net, line.tax, line.net + line.tax, line.rounding].map(Euros);
        row(Some(line.sale_id), [&names[..], &amounts, &[Text(remarks.join(", "))]].concat())
    }

    fn account(&self, Account { currency, opening, flows, closing }: &Account) -> Vec<Row> {
        let items = [
            ("opening", *opening),
            ("charges", Some(flows.charges)),
            ("refunds", Some(flows.refunds)),
            ("disputes", Some(flows.disputes)),
            ("fees", Some(flows.fees)),
            ("other", Some(flows.other)),
            ("payouts", Some(flows.payouts)),
            ("closing", *closing),
        ];
        let item = |(name, amount): (&str, Option<Cents>)| {
            let amount = amount.map_or_else(|| Text(self.say("unknown")), |amount| Money(amount, currency.clone()));
            row(None, [Text(self.say(&format!("column-{name}"))), currency_code(currency), amount])
        };
        items.map(item).into()
    }

    fn payout(&self, payout: &Payout) -> Row {
        let Payout { id, day, arrives_on, status, currency, amount, flows, not_itemised, .. } = payout;
        let names = [Id(id.clone()), Day(*day), arrives_on.map_or(Empty, Day), currency_code(currency)];
        let amounts =
            [flows.charges, flows.refunds, flows.fees, *amount - flows.charges - flows.refunds - flows.fees, *amount];
        let amounts = amounts.map(|amount| Money(amount, currency.clone()));
        let status = match status.as_deref() {
            Some("failed" | "canceled") => Text(self.say("payout-returned")),
            _ if !not_itemised.is_zero() => Text(self.say("not-itemised")),
            _ => Empty,
        };
        row(None, [&names[..], &amounts, &[status]].concat())
    }

    /// What Stripe does not break down is a line of its own, so that the lines always add up to the bank's.
    fn payout_lines(&self, payout: &Payout) -> Vec<Row> {
        let mut category_names = BTreeMap::new();
        let mut rows = Vec::new();
        for line in &payout.lines {
            let name =
                category_names.entry(line.category).or_insert_with(|| self.say(&format!("category-{}", line.category)));
            rows.push(payout_line_row(payout, line, name));
        }
        if !payout.not_itemised.is_zero() {
            let rest = PayoutLine {
                id: payout.id.clone(),
                sale_id: None,
                day: payout.day,
                category: Category::Other,
                documents: None,
                amount: payout.not_itemised,
                fee: Cents::ZERO,
            };
            rows.push(payout_line_row(payout, &rest, &self.say("not-itemised")));
        }
        rows
    }
}

fn payout_line_row(payout: &Payout, line: &PayoutLine, category_name: &str) -> Row {
    let money = |amount| Money(amount, payout.currency.clone());
    let values = [
        Text(payout.id.clone()),
        Day(line.day),
        Text(category_name.to_owned()),
        Id(line.id.clone()),
        text(line.documents.as_ref()),
        currency_code(&payout.currency),
        money(line.amount),
        money(-line.fee),
        money(line.amount - line.fee),
    ];
    row(line.sale_id, values)
}

/// The summary has this line only in a month with withholding.
fn withheld_item(entries: &[Entry]) -> Option<(&'static str, Value)> {
    let gap: Cents = entries.iter().filter(|entry| entry.outcome == Outcome::Withheld).map(Entry::gap).sum();
    if gap.is_zero() {
        return None;
    }
    Some(("withheld", Euros(gap)))
}
