//! The accounts of the journal, what it leaves to other imports, and the VAT on Stripe's fees.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use strum::IntoEnumIterator;

use super::{Head, Tab};
use crate::actions::books;
use crate::app::ActionResult;
use crate::fiscal::books::{AccountCode, Bookkeeping, Detail, FeeVat, Role};
use crate::refusal::Refusal;
use crate::store::closing::ledger;
use crate::web::console::{Field, Reply, RequestContext};

#[derive(Template)]
#[template(path = "books/settings.html")]
struct SettingsPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    settings: &'a Bookkeeping,
    currencies: BTreeSet<String>,
}

impl SettingsPage<'_> {
    fn account_fields(&self) -> Vec<Field<'_>> {
        let context = self.context;
        let mut fields = Vec::new();
        for role in Role::iter() {
            let field = context.field(role, format!("books-account-{role}"));
            fields.push(field.value(self.settings.account(role, "eur")).short());
        }
        for currency in &self.currencies {
            let label = context.t1("books-currency-account", "currency", currency.to_uppercase());
            let field = context.field(currency_field(currency), "books-tab-statement").label(label);
            fields.push(field.value(self.settings.account(Role::Stripe, currency)).short());
        }
        fields
    }

    fn treatment_field(&self) -> Field<'_> {
        let options = self.context.options("books-treatment", FeeVat::iter());
        self.context.field("fee_vat", "books-treatment").radios(options).values(self.settings.fee_vat)
    }

    fn detail_field(&self) -> Field<'_> {
        let options = self.context.options("books-detail", Detail::iter());
        self.context.field("detail", "books-detail").radios(options).value(self.settings.detail)
    }
}

fn currency_field(currency: &str) -> String {
    format!("stripe_{currency}")
}

/// Those other than the euro that Stripe has held, or that have an account.
fn currencies(context: &RequestContext) -> ActionResult<BTreeSet<String>> {
    let company = context.company();
    let held = context.read(|db| ledger::foreign_currencies(db, company.id))?;
    let with_account = company.policy().books.currency_accounts.keys().cloned();
    Ok(held.into_iter().map(|(currency, _)| currency).chain(with_account).collect())
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let head = &Head::read(context, Tab::Settings)?;
    let settings = &context.company().policy().books;
    context.page(&head.title(), &SettingsPage { context, head, settings, currencies: currencies(context)? })
}

/// `None` for a blank field, which goes back to its default.
fn typed_account(context: &RequestContext, field: &str) -> Result<Option<AccountCode>, Refusal> {
    let typed = context.form.given(field).map(str::parse::<AccountCode>);
    typed.transpose().map_err(|refusal| refusal.in_field(field))
}

pub fn save(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Settings)?;
    let form = &context.form;
    let mut accounts = BTreeMap::new();
    for role in Role::iter() {
        let typed = typed_account(context, &role.to_string())?;
        accounts.extend(typed.filter(|code| code.as_str() != role.default_account()).map(|code| (role, code)));
    }
    let mut currency_accounts = BTreeMap::new();
    for currency in currencies(context)? {
        currency_accounts.extend(typed_account(context, &currency_field(&currency))?.map(|code| (currency, code)));
    }
    books::change_settings(&context.app, context.actor(), context.company(), |settings| {
        settings.fee_vat = form.parse("fee_vat").or(settings.fee_vat);
        settings.receipts = form.given("receipts").is_some();
        settings.payouts = form.given("payouts").is_some();
        settings.detail = form.parse("detail").unwrap_or(settings.detail);
        settings.accounts = accounts;
        settings.currency_accounts = currency_accounts;
    })?;
    Ok(Reply::done(&head.here(), "saved"))
}
