//! The checks that draft an invented sale: in the company's series, with its taxes, and for each kind of buyer.

use rust_decimal::Decimal;

use super::drafts::Trial;
use super::{Progress, Tester};
use crate::fiscal::agreement::Mismatch;
use crate::fiscal::{
    Address, Catalog, Cents, Document, DocumentKind, Party, Plan, PlanLine, Policy, ProviderTax, StatedTax, TaxId,
    TaxRule, money, tax_rules,
};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Addressee, Lesson, Observation, Sample};
use crate::store::firm::selftests::{Outcome, Verdict};
use crate::words::{Args, args};
use crate::work::{JobError, JobResult};

const DESCRIPTION: &str = "Autoteste do Faturista: rascunho de teste, não finalizar";
/// Its VAT is a whole number of cents at any rate with one decimal.
const PLAIN_NET: Cents = Cents(1000);
/// No net in cents gives it at 23%.
const AWKWARD_GROSS: Cents = Cents(1500);
/// At 20% it is 8.325 plus 1.665.
const TIED_GROSS: Cents = Cents(999);
const MAX_PRICES_SEARCHED: i64 = 100;
const STANDARD_RATE: i64 = 23;
/// For a company that has no exemption of its own yet.
const USUAL_EXEMPTION: &str = "M07";

impl Tester<'_> {
    pub(super) fn check_draft(&mut self) -> JobResult<Progress> {
        let plan = self.plain_plan(self.invoice_kind())?;
        let trial = self.try_both_ways(Lesson::SeriesById, &plan, Addressee::Buyer(&Party::default()))?;
        let values = args([("kind", &plan.kind), ("series", &plan.series.name)]);
        self.noting_lesson(Lesson::SeriesById, self.judge(trial, "selftest-draft-passed", values))
    }

    pub(super) fn check_price(&mut self) -> JobResult<Progress> {
        let company = self.run.company;
        let Some(tax) = usual_tax(company.policy(), &*company.catalog()?) else {
            return self.skipped("selftest-no-vat");
        };
        let gross = awkward_gross(tax.rate);
        let values = args([("price", &money::in_euros(gross)), ("rate", &money::with_comma(tax.rate))]);
        let plan = self.plan(self.invoice_kind(), line(gross, tax))?;
        let trial = self.try_both_ways(Lesson::NetPrices, &plan, Addressee::Buyer(&Party::default()))?;
        self.noting_lesson(Lesson::NetPrices, self.judge(trial, "selftest-price-passed", values))
    }

    /// Tries an amount that only some ways of rounding reach, if possible at one of the company's own rates.
    pub(super) fn check_rounding(&mut self) -> JobResult<Progress> {
        if !self.provider()?.capabilities().rounding_setting {
            return Ok(Progress::Silent);
        }
        let company = self.run.company;
        let catalog = company.catalog()?;
        let mut taxes = own_taxes(company.policy(), &catalog).into_iter().chain(catalog.taxes.iter().cloned());
        let Some((gross, tax)) = taxes.find_map(|tax| Some((tied_gross(tax.rate)?, tax))) else {
            return self.done(Verdict::Passed, "selftest-rounding-unaffected", Args::new());
        };
        let values = args([("price", &money::in_euros(gross)), ("rate", &money::with_comma(tax.rate))]);
        let plan = self.plan(self.invoice_kind(), line(gross, tax))?;
        match self.try_draft(&plan, Addressee::Buyer(&Party::default()))? {
            Trial::Differed { what: Mismatch::Rounding, .. } => {
                self.done(Verdict::Noted, "selftest-rounding-missed", values)
            }
            // The check of the company's taxes reports one that does not work.
            Trial::Refused(_) => self.skipped("selftest-rounding-refused"),
            trial => Ok(Progress::Done(self.judge(trial, "selftest-rounding-passed", values))),
        }
    }

    /// One tax in each run.
    pub(super) fn check_taxes(&mut self) -> JobResult<Progress> {
        let company = self.run.company;
        let taxes = own_taxes(company.policy(), &*company.catalog()?);
        if taxes.is_empty() {
            return self.skipped("selftest-no-rules");
        }
        let Some(tax) = taxes.get(self.test.position) else {
            let names: Vec<String> = taxes.iter().map(tax_label).collect();
            return self.done(Verdict::Passed, "selftest-taxes-passed", args([("names", &names.join(", "))]));
        };
        let plan = self.plan(self.invoice_kind(), plain_line(tax.clone()))?;
        let quote = match self.try_draft(&plan, Addressee::Buyer(&Party::default()))? {
            Trial::Agreed(_) => {
                self.test.position += 1;
                return Ok(Progress::Wait(self.now()));
            }
            Trial::Differed { .. } => String::new(),
            Trial::Refused(failure) => failure.detail,
        };
        let outcome = self.outcome(Verdict::Failed, "selftest-taxes-failed", args([("name", &tax_label(tax))]));
        Ok(Progress::Done(Outcome { quote, ..outcome }))
    }

    pub(super) fn check_exemption(&mut self) -> JobResult<Progress> {
        let company = self.run.company;
        let Some(line) = exempt_line(company.policy(), &*company.catalog()?) else {
            return self.skipped("selftest-no-exempt-tax");
        };
        let plan = self.plan(self.invoice_kind(), line)?;
        let values = args([("code", &plan.exemption().unwrap_or_default())]);
        match self.try_draft(&plan, Addressee::Buyer(&Party::default()))? {
            Trial::Agreed(draft) if draft.exemption.is_none() => {
                self.done(Verdict::Noted, "selftest-exemption-unshown", values)
            }
            trial => Ok(Progress::Done(self.judge(trial, "selftest-exemption-passed", values))),
        }
    }

    pub(super) fn check_foreign_consumer(&mut self) -> JobResult<Progress> {
        let plan = self.plain_plan(self.invoice_kind())?;
        let trial = self.try_draft(&plan, Addressee::Buyer(&foreign_consumer()))?;
        Ok(Progress::Done(self.judge(trial, "selftest-consumer-passed", Args::new())))
    }

    pub(super) fn check_eu_business(&mut self) -> JobResult<Progress> {
        let plan = self.plain_plan(self.invoice_kind())?;
        let trial = self.try_both_ways(Lesson::BareVatIds, &plan, Addressee::Buyer(&eu_business()))?;
        self.noting_lesson(Lesson::BareVatIds, self.judge(trial, "selftest-business-passed", Args::new()))
    }

    /// Every answer is safe, since only the one stored draft is ever finalised.
    pub(super) fn check_repeated_key(&mut self) -> JobResult<Progress> {
        if !self.provider()?.capabilities().request_keys {
            return self.skipped("selftest-no-keys");
        }
        let plan = self.plain_plan(self.invoice_kind())?;
        let reference = self.new_reference();
        let anyone = Party::default();
        let first = self.create(&reference, &plan, Addressee::Buyer(&anyone))?;
        let progress = match self.create(&reference, &plan, Addressee::Buyer(&anyone)) {
            Ok(second) if second.id == first.id => self.done(Verdict::Passed, "selftest-key-replayed", Args::new()),
            Ok(second) => {
                self.delete(&second)?;
                self.done(Verdict::Noted, "selftest-key-ignored", Args::new())
            }
            Err(JobError::Upstream(failure)) if matches!(failure.cause, Cause::NoAnswer | Cause::Refused) => {
                self.done(Verdict::Noted, "selftest-key-refused", Args::new())
            }
            Err(error) => return Err(error),
        };
        self.delete(&first)?;
        progress
    }

    /// What is unknown about this provider alone.
    pub(super) fn check_particulars(&mut self) -> JobResult<Progress> {
        let provider = self.provider()?;
        let plan = self.plain_plan(self.invoice_kind())?;
        let draft = self.open(&plan, Addressee::Buyer(&Party::default()))?;
        let mut observations = provider.observe(Sample::Open(&draft))?;
        self.delete(&draft)?;
        if provider.read(draft.kind, &draft.id)?.is_some() {
            return self.done(Verdict::Failed, "selftest-not-deleted", args([("reference", &draft.reference)]));
        }
        observations.extend(provider.observe(Sample::Deleted(&draft))?);

        for Observation { name, is_usual, lesson } in observations {
            if let Some(lesson) = lesson {
                self.set_lesson(lesson, !is_usual)?;
            }
            let outcome = if is_usual {
                self.outcome(Verdict::Passed, &format!("selftest-{name}-usual"), Args::new())
            } else {
                self.outcome(Verdict::Noted, &format!("selftest-{name}-other"), Args::new())
            };
            self.test.outcomes.push(Outcome { check: name.to_owned(), ..outcome });
        }
        Ok(Progress::Silent)
    }

    /// One line that needs no rounding, taxed as the company usually is.
    pub(super) fn plain_plan(&self, kind: DocumentKind) -> JobResult<Plan> {
        let policy = self.run.company.policy();
        let catalog = self.run.company.catalog()?;
        let line = usual_tax(policy, &catalog).map(plain_line).or_else(|| exempt_line(policy, &catalog));
        self.plan(kind, line.ok_or_else(|| lacks("tax"))?)
    }

    /// A small credit note. A provider may hold it to a line of the invoice, so it takes the largest line's tax.
    pub(super) fn credit_plan(&self, invoice: &Document) -> JobResult<Plan> {
        let company = self.run.company;
        let catalog = company.catalog()?;
        let mut lines = Plan::describing(invoice, &catalog, company.policy()).lines;
        lines.retain(|line| catalog.tax(&line.provider_tax.id).is_some());
        lines.retain(|line| !line.provider_tax.rate.is_zero() || line.exemption.is_some());
        let credited = match lines.into_iter().max_by_key(|line| line.gross) {
            Some(largest) => largest,
            None => self.plain_plan(DocumentKind::NC)?.lines.remove(0),
        };
        let gross = with_vat(PLAIN_NET, credited.provider_tax.rate).min(credited.gross).min(invoice.total);
        self.plan(DocumentKind::NC, PlanLine { exemption: credited.exemption, ..line(gross, credited.provider_tax) })
    }

    pub(super) fn invoice_kind(&self) -> DocumentKind {
        self.run.company.policy().document.kind
    }

    fn plan(&self, kind: DocumentKind, line: PlanLine) -> JobResult<Plan> {
        let company = self.run.company;
        let date = company.today();
        let series = company.policy().series_for(&*company.catalog()?, kind, date).map_err(|_| lacks("series"))?;
        Ok(Plan { kind, series, date, amount: line.gross, lines: vec![line], ..Plan::default() })
    }
}

fn lacks(what: &str) -> Failure {
    Failure::new(Service::Provider, Cause::NotFound, format!("no usable {what}"))
}

/// The provider's taxes that the company's rules and instructions name.
fn own_taxes(policy: &Policy, catalog: &Catalog) -> Vec<ProviderTax> {
    let chosen = stated_taxes(policy);
    let is_chosen = |tax: &&ProviderTax| chosen.contains(&StatedTax::ProviderTax(tax.id.clone()));
    catalog.taxes.iter().filter(is_chosen).cloned().collect()
}

fn stated_taxes(policy: &Policy) -> Vec<StatedTax> {
    let instructed = policy.standing_taxes.iter().map(|instruction| instruction.tax.clone());
    policy.taxes.iter().filter_map(TaxRule::outcome).chain(instructed).collect()
}

/// The mainland's standard rate if the company may charge it, else one that it does. `None` if it charges no VAT.
fn usual_tax(policy: &Policy, catalog: &Catalog) -> Option<ProviderTax> {
    let mut taxes = own_taxes(policy, catalog);
    if taxes.is_empty() && policy.default_exemption.is_none() {
        taxes.clone_from(&catalog.taxes);
    }
    taxes.retain(|tax| !tax.rate.is_zero());
    let standard = taxes.iter().find(|tax| tax.rate == STANDARD_RATE.into() && tax.region.as_deref() == Some("PT"));
    standard.or(taxes.first()).cloned()
}

fn exempt_line(policy: &Policy, catalog: &Catalog) -> Option<PlanLine> {
    let tax = tax_rules::exempt_tax(policy, catalog)?;
    let of_a_rule = policy.taxes.iter().find_map(|rule| rule.exemption.as_deref());
    let code = policy.default_exemption.as_deref().or(of_a_rule).unwrap_or(USUAL_EXEMPTION);
    Some(PlanLine { exemption: Some(code.to_owned()), ..plain_line(tax.clone()) })
}

fn plain_line(tax: ProviderTax) -> PlanLine {
    line(with_vat(PLAIN_NET, tax.rate), tax)
}

fn line(gross: Cents, provider_tax: ProviderTax) -> PlanLine {
    PlanLine {
        description: DESCRIPTION.to_owned(),
        quantity: 1,
        gross,
        tax: money::included_tax(gross, provider_tax.rate),
        provider_tax,
        ..PlanLine::default()
    }
}

fn with_vat(net: Cents, rate: Decimal) -> Cents {
    net + money::round(Decimal::from(net.0) * rate / Decimal::ONE_HUNDRED)
}

/// The first price from 15.00 on that changes when it is rebuilt from its rounded net.
fn awkward_gross(rate: Decimal) -> Cents {
    let mut prices = (0..MAX_PRICES_SEARCHED).map(|cents| AWKWARD_GROSS + Cents(cents));
    let is_awkward = |gross: Cents| with_vat(gross - money::included_tax(gross, rate), rate) != gross;
    prices.find(|&gross| is_awkward(gross) && !is_tied(gross, rate)).unwrap_or(AWKWARD_GROSS)
}

fn tied_gross(rate: Decimal) -> Option<Cents> {
    (0..MAX_PRICES_SEARCHED).map(|cents| TIED_GROSS + Cents(cents)).find(|&gross| is_tied(gross, rate))
}

/// Whether its net and its VAT are both on half a cent, so that rounded apart they never add up to it.
fn is_tied(gross: Cents, rate: Decimal) -> bool {
    (Decimal::from(gross.0 * 100) / (Decimal::ONE_HUNDRED + rate)).fract() == Decimal::new(5, 1)
}

/// Such as `23% PT`.
fn tax_label(tax: &ProviderTax) -> String {
    let label = format!("{}% {}", money::with_comma(tax.rate), tax.region.as_deref().unwrap_or_default());
    label.trim_end().to_owned()
}

/// The same every time, so that repeating the test leaves no further record.
fn foreign_consumer() -> Party {
    Party {
        name: Some("Teste Faturista (consumidor)".to_owned()),
        address: address("Calle de Prueba 1", "28001", "Madrid", "ES"),
        ..Party::default()
    }
}

fn eu_business() -> Party {
    Party {
        name: Some("Teste Faturista (empresa)".to_owned()),
        tax_id: Some(TaxId { country: "DE".to_owned(), number: "DE999999995".to_owned() }),
        address: address("Teststrasse 1", "10115", "Berlin", "DE"),
        ..Party::default()
    }
}

fn address(street: &str, postcode: &str, city: &str, country: &str) -> Address {
    Address {
        street: Some(street.to_owned()),
        postcode: Some(postcode.to_owned()),
        city: Some(city.to_owned()),
        country: Some(country.to_owned()),
    }
}
