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

type Accounts<K> = BTreeMap<K, AccountCode>;

#[derive(Template)]
#[template(path = "books/settings.html")]
struct SettingsPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    settings: &'a Bookkeeping,
    currencies: BTreeSet<String>,
}

impl SettingsPage<'_> {
    fn drawn(&self) -> String {
        serde_json::json!(as_drawn(self.context)).to_string()
    }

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

/// The settings that the form was first drawn with, which a refused form keeps.
fn as_drawn(context: &RequestContext) -> Bookkeeping {
    let sent = context.form.given("drawn").and_then(|json| serde_json::from_str(json).ok());
    sent.unwrap_or_else(|| context.company().policy().books.clone())
}

fn typed_settings(context: &RequestContext, drawn: &Bookkeeping) -> ActionResult<Bookkeeping> {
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
    Ok(Bookkeeping {
        fee_vat: form.parse("fee_vat").or(drawn.fee_vat),
        receipts: form.given("receipts").is_some(),
        payouts: form.given("payouts").is_some(),
        detail: form.parse("detail").unwrap_or(drawn.detail),
        accounts,
        currency_accounts,
        ..drawn.clone()
    })
}

/// Saves only what was changed on the page, so that a colleague's other changes stay.
pub fn save(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Settings)?;
    let drawn = as_drawn(context);
    let typed = typed_settings(context, &drawn)?;
    books::change_settings(&context.app, context.actor(), context.company(), |settings| {
        take_if_changed(&mut settings.fee_vat, drawn.fee_vat, typed.fee_vat);
        take_if_changed(&mut settings.receipts, drawn.receipts, typed.receipts);
        take_if_changed(&mut settings.payouts, drawn.payouts, typed.payouts);
        take_if_changed(&mut settings.detail, drawn.detail, typed.detail);
        take_changed_accounts(&mut settings.accounts, &drawn.accounts, &typed.accounts);
        take_changed_accounts(&mut settings.currency_accounts, &drawn.currency_accounts, &typed.currency_accounts);
    })?;
    Ok(Reply::done(&head.here(), "saved"))
}

fn take_if_changed<T: PartialEq>(saved: &mut T, drawn: T, typed: T) {
    if typed != drawn {
        *saved = typed;
    }
}

fn take_changed_accounts<K: Ord + Clone>(saved: &mut Accounts<K>, drawn: &Accounts<K>, typed: &Accounts<K>) {
    for key in drawn.keys().chain(typed.keys()).filter(|key| typed.get(key) != drawn.get(key)) {
        match typed.get(key) {
            Some(account) => saved.insert(key.clone(), account.clone()),
            None => saved.remove(key),
        };
    }
}
