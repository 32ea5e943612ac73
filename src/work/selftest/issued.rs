//! The checks that need an issued invoice. They use one of the account's own.

use jiff::ToSpan;

use super::drafts::Trial;
use super::{Progress, Tester};
use crate::fiscal::{Document, DocumentKind, DocumentState, Party, Plan};
use crate::net::{Cause, Failure, Service};
use crate::provider::{Addressee, Search};
use crate::store::firm::selftests::Verdict;
use crate::words::{Args, args};
use crate::work::JobResult;

const MAX_AGE_DAYS: i32 = 365;
const MAX_PAGES: u32 = 3;
/// A provider that lists day by day has an empty page for each day without documents.
const MAX_PAGES_WITH_EMPTY_ONES: u32 = 21;

impl Tester<'_> {
    /// The reads that linking, a restore, a receipt and a credit note depend on.
    pub(super) fn check_issued(&mut self) -> JobResult<Progress> {
        self.test.invoice = self.choose_invoice()?.map(|listed| (listed.kind, listed.id));
        let Some(invoice) = self.invoice()? else { return self.skipped("selftest-no-invoice") };
        let provider = self.provider()?;
        let number = invoice.number.as_deref().unwrap_or_default();
        if provider.find_by_number(number)?.is_none_or(|found| found.id != invoice.id) {
            return self.done(Verdict::Failed, "selftest-number-missed", number_of(&invoice));
        }
        if looks_like_an_id(&invoice.reference) {
            let kinds = DocumentKind::INVOICES;
            let search = Search { reference: &invoice.reference, kinds, since: invoice.date, thorough: false };
            if provider.find(&search)?.iter().all(|found| found.id != invoice.id) {
                return self.done(Verdict::Failed, "selftest-reference-missed", number_of(&invoice));
            }
        }
        if invoice.kind == DocumentKind::FT {
            provider.receipts(&invoice)?;
        }
        provider.credit_notes(&invoice)?;
        self.done(Verdict::Passed, "selftest-issued-passed", number_of(&invoice))
    }

    pub(super) fn check_pdf(&mut self) -> JobResult<Progress> {
        let Some((kind, id)) = &self.test.invoice else { return self.skipped("selftest-no-invoice") };
        if self.provider()?.pdf(*kind, id)?.is_none() {
            return Err(Failure::new(Service::Provider, Cause::NoAnswer, "the PDF is not ready").into());
        }
        self.done(Verdict::Passed, "selftest-pdf-passed", Args::new())
    }

    pub(super) fn check_old_date(&mut self) -> JobResult<Progress> {
        let Some(invoice) = self.invoice()? else { return self.skipped("selftest-no-invoice") };
        let plan = Plan { date: invoice.date - 1.day(), ..self.plain_plan(self.invoice_kind())? };
        if invoice.kind != plan.kind || invoice.series.as_ref() != Some(&plan.series.name) {
            return self.skipped("selftest-series-unused");
        }
        match self.try_draft(&plan, Addressee::Buyer(&Party::default()))? {
            Trial::Agreed(_) => self.done(Verdict::Passed, "selftest-date-accepted", Args::new()),
            Trial::Refused(failure) if failure.cause == Cause::DateBehindSeries => {
                self.done(Verdict::Passed, "selftest-date-refused", Args::new())
            }
            _ => self.done(Verdict::Noted, "selftest-date-unrecognised", Args::new()),
        }
    }

    pub(super) fn check_credit_note(&mut self) -> JobResult<Progress> {
        let Some(invoice) = self.invoice()? else { return self.skipped("selftest-no-invoice") };
        let plan = self.credit_plan(&invoice)?;
        let trial = self.try_draft(&plan, Addressee::BuyerOf(&invoice))?;
        if matches!(trial, Trial::Refused(_)) && !self.provider()?.credit_notes(&invoice)?.is_empty() {
            return self.done(Verdict::Skipped, "selftest-credit-already", number_of(&invoice));
        }
        Ok(Progress::Done(self.judge(trial, "selftest-credit-passed", number_of(&invoice))))
    }

    /// A recent one, if possible of the type and series that the company issues.
    fn choose_invoice(&self) -> JobResult<Option<Document>> {
        let company = self.run.company;
        let today = company.today();
        let mut invoices = Vec::new();
        let mut pages_read = 0;
        for number in 1..=MAX_PAGES_WITH_EMPTY_ONES {
            let page = self.provider()?.list(today - MAX_AGE_DAYS.days(), today, number)?;
            pages_read += u32::from(!page.documents.is_empty());
            invoices.extend(page.documents.into_iter().filter(can_be_credited));
            if !page.more || !invoices.is_empty() || pages_read == MAX_PAGES {
                break;
            }
        }
        Ok(invoices.into_iter().max_by_key(|invoice| {
            let is_in_own_series = invoice.series.as_ref().is_some_and(|name| company.policy().has_series(name));
            (is_in_own_series, invoice.kind == self.invoice_kind(), invoice.date)
        }))
    }

    fn invoice(&self) -> JobResult<Option<Document>> {
        let Some((kind, id)) = &self.test.invoice else { return Ok(None) };
        let invoice = self.provider()?.read(*kind, id)?;
        Ok(Some(invoice.ok_or_else(|| Failure::new(Service::Provider, Cause::NotFound, ""))?))
    }
}

fn can_be_credited(document: &Document) -> bool {
    document.kind.is_invoice() && document.state == DocumentState::Final && document.total.is_positive()
}

/// Our references are Stripe's ids. How a search treats other text does not matter.
fn looks_like_an_id(reference: &str) -> bool {
    !reference.is_empty() && reference.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
}

fn number_of(invoice: &Document) -> Args {
    args([("number", &invoice.number.as_deref().unwrap_or_default())])
}
