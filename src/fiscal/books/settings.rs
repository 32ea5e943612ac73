//! What the accountant chose for a company's books.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use crate::fiscal::typed::{typed_choice, typed_optional_choice, typed_text};
use crate::refusal::Refusal;
use crate::words::Language;

const MAX_ACCOUNT_CHARS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Bookkeeping {
    /// It has no default, because the law does not settle it.
    #[serde(deserialize_with = "typed_optional_choice", skip_serializing_if = "Option::is_none")]
    pub fee_vat: Option<FeeVat>,
    /// Off where the import of the SAF-T already books receipts to the Stripe account.
    pub receipts: bool,
    /// Off where the import of the bank's statement already books them.
    pub payouts: bool,
    #[serde(deserialize_with = "typed_choice")]
    pub detail: Detail,
    /// Those that differ from the defaults.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub accounts: BTreeMap<Role, AccountCode>,
    /// The Stripe account of each currency other than the euro.
    #[serde(deserialize_with = "by_currency", skip_serializing_if = "BTreeMap::is_empty")]
    pub currency_accounts: BTreeMap<String, AccountCode>,
    /// Who is mailed a summary when a month is signed off. Without it, nobody is.
    #[serde(deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub owner_email: Option<String>,
    pub owner_language: Language,
}

/// Which of Stripe's fees the company reverse-charges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FeeVat {
    ReverseCharge,
    /// Payment services count as exempt, and Stripe's products are reverse-charged.
    ProcessingExempt,
    /// The accountant works it out from Stripe's invoice.
    TotalsOnly,
}

/// What one entry of the journal covers. A payout always has its own, to match the bank's line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Detail {
    #[default]
    Movement,
    Day,
    Month,
}

/// What an account is for. Each has the message `books-account-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Stripe,
    Customers,
    Bank,
    ProcessingFees,
    ProductFees,
    OtherFees,
    ExchangeLosses,
    ExchangeGains,
    Disputes,
    DisputesLost,
    Suspense,
}

impl Role {
    /// After the SNC's chart. The subaccounts are ours.
    pub fn default_account(self) -> &'static str {
        match self {
            Self::Stripe => "1291",
            Self::Customers => "2111",
            Self::Bank => "1201",
            Self::ProcessingFees | Self::ProductFees => "6227",
            Self::OtherFees => "6225",
            Self::ExchangeLosses => "6887",
            Self::ExchangeGains => "7887",
            Self::Disputes => "2781",
            Self::DisputesLost => "683",
            Self::Suspense => "2789",
        }
    }
}

/// An account's number in the company's chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct AccountCode(String);

impl AccountCode {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for AccountCode {
    type Err = Refusal;

    fn from_str(typed: &str) -> Result<Self, Refusal> {
        let code = typed.split_whitespace().collect::<String>().to_uppercase();
        let is_code = code.starts_with(|first: char| first.is_ascii_digit())
            && code.len() <= MAX_ACCOUNT_CHARS
            && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
        if !is_code {
            return Err(Refusal::LedgerAccountInvalid { limit: MAX_ACCOUNT_CHARS });
        }
        Ok(Self(code))
    }
}

impl<'de> Deserialize<'de> for AccountCode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        typed_text(deserializer)?.unwrap_or_default().parse().map_err(D::Error::custom)
    }
}

fn by_currency<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, AccountCode>, D::Error> {
    let mut accounts = BTreeMap::new();
    for (typed, account) in BTreeMap::<String, AccountCode>::deserialize(deserializer)? {
        let currency = typed.trim().to_lowercase();
        let is_code = currency.len() == 3 && currency.bytes().all(|byte| byte.is_ascii_lowercase());
        if !is_code || currency == "eur" {
            return Err(D::Error::custom("name a currency other than the euro by its three letters, such as usd"));
        }
        accounts.insert(currency, account);
    }
    Ok(accounts)
}

impl Default for Bookkeeping {
    fn default() -> Self {
        Self {
            fee_vat: None,
            receipts: true,
            payouts: true,
            detail: Detail::default(),
            accounts: BTreeMap::new(),
            currency_accounts: BTreeMap::new(),
            owner_email: None,
            owner_language: Language::default(),
        }
    }
}

impl Bookkeeping {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// `currency` is the one that Stripe holds the money in. It matters to the Stripe account alone.
    pub fn account(&self, role: Role, currency: &str) -> String {
        let in_euros = self.accounts.get(&role).map_or(role.default_account(), AccountCode::as_str);
        if role != Role::Stripe || currency == "eur" {
            return in_euros.to_owned();
        }
        match self.currency_accounts.get(currency) {
            Some(account) => account.0.clone(),
            None => format!("{in_euros}{}", currency.to_uppercase()),
        }
    }

    /// A Stripe account that had another use could not be reconciled with Stripe's balance.
    pub fn check(&self) -> Result<(), Refusal> {
        let others = Role::iter().filter(|role| *role != Role::Stripe);
        let mut taken: Vec<String> = others.map(|role| self.account(role, "eur")).collect();
        for currency in self.currency_accounts.keys().map(String::as_str).chain(["eur"]) {
            let account = self.account(Role::Stripe, currency);
            if taken.contains(&account) {
                return Err(Refusal::LedgerAccountShared { account });
            }
            taken.push(account);
        }
        Ok(())
    }
}
