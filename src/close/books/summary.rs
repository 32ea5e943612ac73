//! A month in a few lines for the company's owner, who is no accountant. It holds totals only, so no buyer's data.

use anyhow::Result;
use jiff::civil::Date;

use super::Scope;
use super::fees::FeeMonth;
use crate::app::Company;
use crate::close::Report;
use crate::close::returns::{Returns, period_label};
use crate::fiscal::calendar::{self, Month};
use crate::fiscal::returns::{self, ReturnKind};
use crate::fiscal::{Cents, Period, Regime, money};
use crate::store::Db;
use crate::words::{self, Args, Language};
use crate::work::thresholds::{self, Standing};

pub struct Summary {
    pub subject: String,
    pub body: String,
}

struct Writer<'a> {
    db: &'a Db<'a>,
    company: &'a Company,
    month: Month,
    language: Language,
}

impl Summary {
    /// In the owner's language. It reads the month's payments into memory, as the close does.
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Self> {
        let language = company.policy().books.owner_language;
        let writer = Writer { db, company, month, language };
        let names = words::args([
            ("company", &company.settings.name),
            ("month", &period_label(Period::month(month), language)),
        ]);
        let paragraphs = [
            vec![language.say("summary-opening", &names)],
            writer.money()?,
            writer.vat()?,
            writer.thresholds()?,
            vec![language.say("summary-closing", &Args::new())],
        ];
        let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
        Ok(Self { subject: language.say("summary-subject", &names), body: paragraphs.collect::<Vec<_>>().join("\n\n") })
    }
}

impl Writer<'_> {
    fn amount(&self, amount: Cents, currency: &str) -> String {
        let number = money::major(amount, currency);
        let number = if self.language == Language::Pt { money::with_comma(number) } else { number.to_string() };
        let unit = if currency == "eur" { "€".to_owned() } else { currency.to_uppercase() };
        format!("{number} {unit}")
    }

    fn line(&self, key: &str, amount: Cents, currency: &str) -> String {
        self.language.say(key, &words::args([("amount", &self.amount(amount, currency))]))
    }

    fn money(&self) -> Result<Vec<String>> {
        let Self { db, company, month, .. } = *self;
        let figures = Report::figures_of(db, company, month)?;
        let fees = FeeMonth::of(db, company, month)?;
        let mut lines = vec![
            self.line("summary-sales", figures.vat.iter().map(|band| band.net).sum(), "eur"),
            self.line("summary-received", figures.stripe_total, "eur"),
            self.line("summary-refunded", figures.refunded_total, "eur"),
            self.line("summary-fees", fees.in_statement(), "eur"),
        ];
        for account in Scope::of(db, company, month)?.accounts {
            let currency = &account.currency;
            if !account.flows.disputes.is_zero() {
                lines.push(self.line("summary-disputes", account.flows.disputes, currency));
            }
            lines.push(self.line("summary-payouts", -account.flows.payouts, currency));
            lines.extend(account.closing.map(|closing| self.line("summary-balance", closing, currency)));
        }
        Ok(lines)
    }

    /// Of the return's whole period as it stands, since that is what has to be in the bank on the day.
    fn vat(&self) -> Result<Vec<String>> {
        let policy = self.company.policy();
        let period = returns::filing_period(policy, self.month.last_day());
        let report = Returns::of(self.db, self.company, period)?;
        let due = report.lines.vat_charged() - report.lines.vat_credited() + report.lines.fee_vat_payable();
        let is_exempt = policy.vat_on(period.last_day()).is_some_and(|position| position.regime != Regime::Normal);

        let mut lines = Vec::new();
        if !is_exempt {
            lines.push(self.payment("summary-vat", due.max(Cents::ZERO), period, returns::payment_day(period)));
        } else if due.is_positive() {
            lines.push(self.line("summary-vat-exempt", due, "eur"));
        }
        let oss = report.lines.oss_payable();
        if oss.is_positive() {
            lines.push(self.payment("summary-oss", oss, period.quarter(), ReturnKind::Oss.deadline(period.quarter())));
        }
        if !report.complete {
            lines.push(self.language.say("summary-incomplete", &words::args([("count", &report.unresolved)])));
        }
        Ok(lines)
    }

    fn payment(&self, key: &str, amount: Cents, period: Period, by: Date) -> String {
        let state = if self.company.today() > period.last_day() { "ended" } else { "running" };
        let args = words::args([
            ("amount", &self.amount(amount, "eur")),
            ("period", &period_label(period, self.language)),
            ("day", &calendar::portuguese(by)),
            ("state", &state),
        ]);
        self.language.say(key, &args)
    }

    fn thresholds(&self) -> Result<Vec<String>> {
        let standings = thresholds::standings(self.db, &thresholds::scope(self.company))?;
        Ok(standings.iter().filter(|standing| standing.is_worth_showing()).map(|it| self.threshold(it)).collect())
    }

    /// As it stands today.
    fn threshold(&self, Standing { threshold, years, .. }: &Standing) -> String {
        let total = threshold.total(&years.current);
        let key = if threshold.total(&years.previous) > threshold.yearly() {
            "summary-limit-last-year"
        } else if total > threshold.ceiling() {
            "summary-limit-passed"
        } else if total > threshold.yearly() {
            "summary-limit-ending"
        } else {
            "summary-limit"
        };
        let limit = if total > threshold.yearly() { threshold.ceiling() } else { threshold.yearly() };
        let year = words::args([("year", &self.company.today().year())]);
        let args = words::args([
            ("title", &self.language.say(&format!("limit-{threshold}-title"), &year)),
            ("total", &self.amount(total, "eur")),
            ("limit", &self.amount(limit, "eur")),
            ("left", &self.amount(limit - total, "eur")),
        ]);
        self.language.say(key, &args)
    }
}
