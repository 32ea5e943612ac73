//! The statement, the journal, the fees and deferred revenue.

use askama::Template;
use jiff::ToSpan;
use jiff::civil::Date;

use super::{Head, Paged, Tab};
use crate::app::{ActionResult, NotFound};
use crate::close::Account;
use crate::close::books::deferred::{self as deferred_revenue, DeferredSale};
use crate::close::books::fees::FeeMonth;
use crate::close::books::journal::{self as entries, JournalLine, JournalTotals};
use crate::close::books::sheets::fee_items;
use crate::close::books::statement::{self as rows, StatementRow};
use crate::close::books::{self, Scope};
use crate::fiscal::Cents;
use crate::fiscal::books::{Bookkeeping, Role};
use crate::fiscal::calendar::{self, Month};
use crate::web::console::{Reply, RequestContext};

#[derive(Template)]
#[template(path = "books/statement.html")]
struct StatementPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    scope: &'a Scope<'a>,
    account: Option<&'a Account>,
    paged: Paged<StatementRow>,
    money_in: Cents,
    money_out: Cents,
}

impl StatementPage<'_> {
    fn money(&self, amount: impl std::borrow::Borrow<Cents>) -> String {
        self.context.money(amount, self.account.map_or("eur", |account| account.currency.as_str()))
    }

    fn balance(&self, amount: &Option<Cents>) -> String {
        amount.map_or_else(|| self.context.t("close-unknown"), |amount| self.money(amount))
    }
}

pub fn statement(context: &RequestContext) -> ActionResult<Reply> {
    let head = &Head::read(context, Tab::Statement)?;
    let currency = context.query.given("currency");
    let mut paged = Paged::new(context);
    let mut money_in = Cents::ZERO;
    let mut money_out = Cents::ZERO;
    let scope = &context.read(|db| {
        let scope = Scope::of(db, context.company(), head.month)?;
        if let Some(account) = scope.account(currency) {
            rows::each_row(db, &scope, account, |row| {
                money_in += row.amount.max(Cents::ZERO);
                money_out += row.amount.min(Cents::ZERO);
                paged.offer(row)
            })?;
        }
        Ok(scope)
    })?;
    let account = scope.account(currency);
    if account.is_none() && currency.is_some() {
        return Err(NotFound.into());
    }
    context.page(&head.title(), &StatementPage { context, head, scope, account, paged, money_in, money_out })
}

#[derive(Template)]
#[template(path = "books/journal.html")]
struct JournalPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    scope: Scope<'a>,
    settings: &'a Bookkeeping,
    totals: JournalTotals,
    paged: Paged<JournalLine>,
}

impl JournalPage<'_> {
    fn debits(&self) -> Cents {
        self.totals.accounts.iter().map(|total| total.debit).sum()
    }

    fn credits(&self) -> Cents {
        self.totals.accounts.iter().map(|total| total.credit).sum()
    }

    /// Each has the message `books-proof-{name}`.
    fn proof(&self) -> Vec<(&'static str, Cents)> {
        let Some(account) = self.scope.account(Some("eur")) else { return Vec::new() };
        let mut items = vec![("journal", self.totals.change_of(&self.settings.account(Role::Stripe, "eur")))];
        if !self.settings.receipts || !self.settings.payouts {
            items.push(("left_out", self.totals.left_out));
        }
        items.push(("statement", account.flows.net()));
        items
    }

    /// Each has the message `books-bridge-{name}`.
    fn bridge(&self) -> [(&'static str, Cents); 5] {
        let bridge = &self.totals.bridge;
        [
            ("same_month", bridge.same_month),
            ("exchange", bridge.exchange),
            ("earlier_month", bridge.earlier_month),
            ("later_month", bridge.later_month),
            ("undocumented", bridge.undocumented),
        ]
    }

    fn has_other_currencies(&self) -> bool {
        self.scope.accounts.iter().any(|account| account.currency != "eur")
    }

    fn entries(&self) -> Vec<&[JournalLine]> {
        self.paged.rows.chunk_by(|line, next| line.entry == next.entry).collect()
    }

    fn side(&self, amount: &Cents) -> String {
        if amount.is_zero() { String::new() } else { self.context.euros(amount) }
    }
}

pub fn journal(context: &RequestContext) -> ActionResult<Reply> {
    let head = &Head::read(context, Tab::Journal)?;
    let mut paged = Paged::new(context);
    let (scope, totals) = context.read(|db| {
        let scope = Scope::of(db, context.company(), head.month)?;
        let totals = entries::each_line(db, &scope, |line| paged.offer(line))?;
        Ok((scope, totals))
    })?;
    let settings = &context.company().policy().books;
    context.page(&head.title(), &JournalPage { context, head, scope, settings, totals, paged })
}

#[derive(Template)]
#[template(path = "books/fees.html")]
struct FeesPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    settings: &'a Bookkeeping,
    fees: FeeMonth,
}

impl FeesPage<'_> {
    fn items(&self) -> Vec<(&'static str, String)> {
        fee_items(&self.fees).into_iter().map(|(name, value)| (name, self.context.value(&value))).collect()
    }

    fn lacks_vat_position(&self) -> bool {
        self.context.company().policy().vat_on(self.fees.month.last_day()).is_none()
    }
}

pub fn fees(context: &RequestContext) -> ActionResult<Reply> {
    let head = &Head::read(context, Tab::Fees)?;
    let fees = context.read(|db| FeeMonth::of(db, context.company(), head.month))?;
    context.page(&head.title(), &FeesPage { context, head, settings: &context.company().policy().books, fees })
}

#[derive(Template)]
#[template(path = "books/deferred.html")]
struct DeferredPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    day: Date,
    total: Cents,
    /// The end of the month before the day's.
    earlier_day: Date,
    earlier_total: Cents,
    has_all_periods: bool,
    paged: Paged<DeferredSale>,
}

impl DeferredPage<'_> {
    fn change(&self) -> Cents {
        self.total - self.earlier_total
    }
}

/// The one in `?day=`, or else the month's last.
pub(super) fn deferred_at(context: &RequestContext, month: Month) -> ActionResult<Date> {
    let Some(typed) = context.query.given("day") else { return Ok(month.last_day()) };
    Ok(calendar::parse_date(typed).map_err(|refusal| refusal.in_field("day"))?)
}

pub fn deferred(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Deferred)?;
    show_deferred(context, &head, deferred_at(context, head.month)?)
}

pub fn day_refused(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Deferred)?;
    show_deferred(context, &head, head.month.last_day())
}

fn show_deferred(context: &RequestContext, head: &Head, day: Date) -> ActionResult<Reply> {
    let company = context.company();
    let earlier_day = day.first_of_month() - 1.day();
    let page = context.read(|db| {
        let mut paged = Paged::new(context);
        Ok(DeferredPage {
            context,
            head,
            day,
            total: deferred_revenue::each_sale(db, company, day, |sale| paged.offer(sale))?,
            earlier_day,
            earlier_total: deferred_revenue::total(db, company, earlier_day)?,
            has_all_periods: books::has_all_periods(db, company)?,
            paged,
        })
    })?;
    context.page(&head.title(), &page)
}
