//! Every setting of a company in words, one to a line, so that two versions can be compared.

use serde_json::Value;
use strum::IntoEnumIterator;

use super::products::Sold;
use super::tax_choices::{condition_name, instruction_name, outcome_name};
use super::{exclusions, terms_choice, vat_profile};
use crate::app::Settings;
use crate::fiscal::books::{Bookkeeping, Role};
use crate::fiscal::returns::Untaxed;
use crate::fiscal::{Catalog, DocumentPolicy, Policy, SeriesChoice, StatedTax};
use crate::provider::Connection;
use crate::vault::Split;
use crate::web::console::RequestContext;

/// What gives the provider's taxes and Stripe's products their names. Without them they have only ids.
pub(super) struct Describer<'a> {
    pub context: &'a RequestContext,
    pub sold: &'a Sold,
    pub catalog: Option<&'a Catalog>,
}

impl Describer<'_> {
    /// The patterns have no `..`, so that a new setting does not compile until it is described.
    pub fn settings(&self, settings: &Settings) -> Vec<String> {
        let context = self.context;
        let Settings { slug: _, name, active, reviewer, buyer_notices, stripe, provider, policy } = settings;
        let mut lines = vec![
            self.line("field-company-name", name),
            self.line("activation-active", self.yes_or_no(*active)),
            self.line("field-reviewer", reviewer.clone().unwrap_or_else(|| context.t("reviewer-nobody"))),
            self.line("field-buyer-notices", context.name("buyer-notices", buyer_notices)),
        ];
        lines.extend(stripe.connect_account.iter().map(|account| self.line("tab-connect", account)));
        lines.extend(provider.iter().flat_map(|connection| self.provider(connection)));
        lines.extend(self.policy(policy));
        lines
    }

    fn policy(&self, policy: &Policy) -> Vec<String> {
        let context = self.context;
        let Policy {
            time_zone,
            start_date,
            document: _,
            default_description,
            tax_id_fields,
            exclusions,
            issue_connect_sales,
            customer_balance,
            return_fields,
            books,
            series,
            tax_id: _,
            vat: _,
            other_turnover: _,
            products: _,
            taxes: _,
            standing_taxes: _,
            default_exemption: _,
            exempt_tax: _,
        } = policy;
        let zone = time_zone.iana_name().unwrap_or_default();
        let zone_key = format!("zone-{}", zone.replace('/', "-"));
        let balance = customer_balance.map_or_else(|| "review".to_owned(), |choice| choice.to_string());
        let mut lines = vec![
            self.line("field-start-date", context.day(start_date)),
            self.line(
                "field-time-zone",
                if context.language.knows(&zone_key) { context.t(zone_key) } else { zone.into() },
            ),
            self.line("field-customer-balance", context.name("balance-policy", balance)),
            self.line("field-connect-sales", context.name("connect-sales", issue_connect_sales)),
        ];
        lines.extend(self.documents(policy));
        lines.extend(default_description.iter().map(|text| self.line("field-default-description", text)));
        lines.extend(tax_id_fields.iter().map(|name| self.line("field-tax-id-fields", name)));
        lines.extend(series.iter().map(|choice| self.line("tab-series", describe_series(context, choice))));
        for exclusion in exclusions {
            lines.push(self.line("step-exclusions", exclusions::words(context, self.sold, exclusion)));
        }
        lines.extend(self.vat_profile(policy));
        lines.extend(self.taxes(policy));
        for sales in Untaxed::all() {
            let Some(destination) = return_fields.chosen(sales) else { continue };
            lines.push(self.line("nav-returns", context.say_pairing(sales, destination)));
        }
        lines.extend(self.books(books));
        lines
    }

    fn documents(&self, policy: &Policy) -> [String; 6] {
        let context = self.context;
        let DocumentPolicy { kind, date, finalize, receipt, on_terms: _, email } = &policy.document;
        [
            self.line("field-document-type", context.name("invoice-type", kind)),
            self.line("field-document-date", context.name("dated-on", date)),
            self.line("field-finalize", context.name("finalize", finalize)),
            self.line("field-receipt", self.yes_or_no(*receipt)),
            self.line("field-on-terms", context.name("on-terms", terms_choice(policy))),
            self.line("answer-email", self.yes_or_no(*email)),
        ]
    }

    fn vat_profile(&self, policy: &Policy) -> Vec<String> {
        let context = self.context;
        let mut lines = Vec::from_iter(policy.tax_id.iter().map(|nif| self.line("profile-nif", nif)));
        for position in &policy.vat {
            let title = vat_profile::position_title(context, position);
            lines.push(format!("{title} · {}", vat_profile::position_details(context, position)));
        }
        for stated in &policy.other_turnover {
            let amounts = [("profile-domestic", stated.domestic), ("profile-eu-consumers", stated.eu_consumers)];
            lines.extend(
                amounts.map(|(key, euros)| format!("{}, {}: {}", context.t(key), stated.year, context.euros(euros))),
            );
        }
        for profile in &policy.products {
            lines.push(format!(
                "{}: {}",
                self.sold.name(&profile.product),
                vat_profile::product_details(context, profile)
            ));
        }
        lines
    }

    pub fn taxes(&self, policy: &Policy) -> Vec<String> {
        let context = self.context;
        let line =
            |name: String, outcome: &StatedTax| format!("{name} → {}", outcome_name(context, self.catalog, outcome));
        let mut lines = Vec::new();
        for rule in &policy.taxes {
            lines.extend(rule.outcome().map(|outcome| line(condition_name(context, rule), &outcome)));
        }
        for instruction in &policy.standing_taxes {
            lines.push(line(instruction_name(context, self.sold, instruction), &instruction.tax));
        }
        if let Some(code) = &policy.default_exemption {
            lines.push(line(context.t("field-default-exemption"), &StatedTax::Exemption(code.clone())));
        }
        if let Some(id) = &policy.exempt_tax {
            lines.push(line(context.t("field-exempt-tax"), &StatedTax::ProviderTax(id.clone())));
        }
        lines
    }

    fn books(&self, books: &Bookkeeping) -> Vec<String> {
        let context = self.context;
        let Bookkeeping {
            fee_vat,
            receipts,
            payouts,
            detail,
            accounts: _,
            currency_accounts,
            owner_email,
            owner_language,
        } = books;
        let mut lines = vec![
            self.line("books-with-receipts", self.yes_or_no(*receipts)),
            self.line("books-with-payouts", self.yes_or_no(*payouts)),
            self.line("books-detail", context.name("books-detail", detail)),
        ];
        lines.extend(fee_vat.map(|choice| self.line("books-treatment", context.name("books-treatment", choice))));
        for role in Role::iter() {
            lines.push(format!("{}: {}", context.name("books-account", role), books.account(role, "eur")));
        }
        for currency in currency_accounts.keys() {
            let account = books.account(Role::Stripe, currency);
            lines.push(format!(
                "{}: {account}",
                context.t1("books-currency-account", "currency", currency.to_uppercase())
            ));
        }
        if let Some(address) = owner_email {
            lines.push(self.line("changes-owner", format!("{address} ({})", context.name("language", owner_language))));
        }
        lines
    }

    /// Its secrets are not in the history.
    fn provider(&self, connection: &Connection) -> Vec<String> {
        let mut lines = vec![self.line("answer-provider", connection.title())];
        let shown = connection.split().shown;
        for (name, value) in &shown {
            let key = format!("provider-field-{}-{name}", connection.kind().key);
            let value = match value {
                _ if !self.context.language.knows(&key) => continue,
                Value::Null => continue,
                Value::Bool(is_on) => self.yes_or_no(*is_on),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            lines.push(self.line(&key, value));
        }
        lines
    }

    fn line(&self, key: &str, value: impl std::fmt::Display) -> String {
        format!("{}: {value}", self.context.t(key).trim_end_matches(['?', ':', '.']))
    }

    fn yes_or_no(&self, is_on: bool) -> String {
        self.context.t(if is_on { "yes" } else { "no" })
    }
}

pub(super) fn describe_series(context: &RequestContext, choice: &SeriesChoice) -> String {
    format!("{}: {}", year_label(context, choice.year), choice.name)
}

pub(super) fn year_label(context: &RequestContext, year: Option<i16>) -> String {
    year.map_or_else(|| context.t("series-any-year"), |year| year.to_string())
}
