//! What a restricted key must be able to read. One list writes the client's instructions and tries the key.

use std::collections::BTreeMap;

use strum::IntoEnumIterator;

use super::client::Query;
use super::wire::{AnyObject, List, Reference, id_of};
use super::{Result, Stripe, calculation, shipping};
use crate::net::{Cause, Failure};

/// Stripe allows 25 requests a second in test mode.
const MAX_PROBES_AT_ONCE: usize = 6;

/// Each is displayed as Stripe's form for keys names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "title_case")]
pub enum Permission {
    Accounts,
    Balance,
    BalanceTransactionSources,
    #[strum(to_string = "Charges and Refunds")]
    Charges,
    CheckoutSessions,
    CreditNotes,
    Customers,
    Disputes,
    Events,
    Invoices,
    PaymentIntents,
    Payouts,
    Prices,
    Products,
    Subscriptions,
    #[strum(to_string = "Tax Calculations and Transactions")]
    TaxCalculations,
    #[strum(to_string = "Tax IDs")]
    TaxIds,
    TaxRates,
}

impl Permission {
    /// As Stripe names it when it refuses a request.
    fn code(self) -> &'static str {
        match self {
            Self::Accounts => "rak_connected_account_read",
            Self::Balance => "rak_balance_read",
            Self::BalanceTransactionSources => "rak_balance_transaction_source_read",
            Self::Charges => "rak_charge_read",
            Self::CheckoutSessions => "rak_checkout_session_read",
            Self::CreditNotes => "rak_credit_note_read",
            Self::Customers => "rak_customer_read",
            Self::Disputes => "rak_dispute_read",
            Self::Events => "rak_event_read",
            Self::Invoices => "rak_invoice_read",
            Self::PaymentIntents => "rak_payment_intent_read",
            Self::Payouts => "rak_payout_read",
            Self::Prices => "rak_plan_read",
            Self::Products => "rak_product_read",
            Self::Subscriptions => "rak_subscription_read",
            Self::TaxCalculations => "rak_tax_calculations_and_transactions_read",
            Self::TaxIds => "rak_tax_id_read",
            Self::TaxRates => "rak_tax_rate_read",
        }
    }

    /// Such as `Disputes, Prices`.
    pub fn names(permissions: impl IntoIterator<Item = Self>) -> String {
        let names: Vec<String> = permissions.into_iter().map(|permission| permission.to_string()).collect();
        names.join(", ")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Grant {
    Granted,
    Missing,
    /// The account has nothing of the kind to read, or another permission stopped the request first.
    Untried,
}

/// What trying a key showed.
pub struct Permissions(BTreeMap<Permission, Grant>);

impl Permissions {
    pub fn each(&self) -> impl Iterator<Item = (Permission, Grant)> {
        self.0.iter().map(|(&permission, &grant)| (permission, grant))
    }

    pub fn missing(&self) -> Vec<Permission> {
        self.each().filter(|(_, grant)| *grant == Grant::Missing).map(|(permission, _)| permission).collect()
    }

    pub fn has_untried(&self) -> bool {
        self.each().any(|(_, grant)| grant == Grant::Untried)
    }

    fn record(&mut self, tried: Permission, probed: Result<()>) -> Result<()> {
        let Err(failure) = probed else {
            self.0.entry(tried).or_insert(Grant::Granted);
            return Ok(());
        };
        match failure.cause {
            Cause::Permission => {
                self.0.insert(named_in(&failure).unwrap_or(tried), Grant::Missing);
            }
            // Stripe may say that an object does not exist before it looks at the key.
            Cause::NotFound | Cause::Refused => {}
            _ => return Err(failure),
        }
        self.0.entry(tried).or_insert(Grant::Untried);
        Ok(())
    }
}

fn named_in(refusal: &Failure) -> Option<Permission> {
    Permission::iter().find(|permission| refusal.detail.contains(permission.code()))
}

impl Stripe {
    pub fn permissions(&self) -> Result<Permissions> {
        let all: Vec<Permission> = Permission::iter().collect();
        let mut permissions = Permissions(BTreeMap::new());
        for batch in all.chunks(MAX_PROBES_AT_ONCE) {
            for (permission, probed) in batch.iter().zip(self.try_together(batch)) {
                permissions.record(*permission, probed)?;
            }
        }
        Ok(permissions)
    }

    fn try_together(&self, batch: &[Permission]) -> Vec<Result<()>> {
        std::thread::scope(|scope| {
            let running: Vec<_> =
                batch.iter().map(|&permission| scope.spawn(move || self.try_reads(permission))).collect();
            running.into_iter().map(|probe| probe.join().expect("a read does not panic")).collect()
        })
    }

    /// The product's own reads under this permission, with their expansions, since each of those needs a permission too.
    fn try_reads(&self, permission: Permission) -> Result<()> {
        match permission {
            Permission::Accounts => self.try_read(&["account"], &[]),
            Permission::Balance => self.try_read(&["balance"], &[]),
            Permission::BalanceTransactionSources => self.try_list("balance_transactions", Some("data.source")),
            Permission::Charges => self.try_read(
                &["refunds"],
                &[("limit", "1"), ("expand[]", "data.charge"), ("expand[]", "data.balance_transaction")],
            ),
            Permission::CheckoutSessions => self.try_checkout_reads(),
            Permission::CreditNotes => self.try_list("credit_notes", None),
            Permission::Customers => self.try_list("customers", None),
            Permission::Disputes => self.try_list("disputes", None),
            Permission::Events => self.try_list("events", None),
            Permission::Invoices => self.try_invoice_reads(),
            Permission::PaymentIntents => {
                self.try_list("payment_intents", Some("data.latest_charge.balance_transaction"))
            }
            Permission::Payouts => self.try_list("payouts", None),
            Permission::Prices => self.try_list("prices", Some("data.product")),
            Permission::Products => self.try_list("products", None),
            Permission::Subscriptions => self.try_list("subscriptions", Some("data.latest_invoice")),
            Permission::TaxCalculations => self.try_tax_reads(),
            Permission::TaxIds => self.try_list("customers", Some("data.tax_ids")),
            Permission::TaxRates => self.try_list("tax_rates", None),
        }
    }

    fn try_checkout_reads(&self) -> Result<()> {
        let Some(session) = self.newest(&["checkout", "sessions"])? else { return Ok(()) };
        self.try_read(&["checkout", "sessions", &session], shipping::WITH_TAXES)?;
        self.try_read(&["checkout", "sessions", &session, "line_items"], &[("limit", "1"), ("expand[]", "data.taxes")])
    }

    fn try_invoice_reads(&self) -> Result<()> {
        let Some(invoice) = self.newest(&["invoices"])? else { return Ok(()) };
        self.try_read(&["invoices", &invoice], shipping::WITH_TAXES)?;
        let query = [("invoice", invoice.as_str()), ("expand[]", "data.payment.payment_intent.latest_charge")];
        self.try_read(&["invoice_payments"], &query)
    }

    /// Calculations have no list. Where the newest payment has none, an invented id can still show a refusal.
    fn try_tax_reads(&self) -> Result<()> {
        let associated = match self.newest(&["payment_intents"])? {
            Some(payment) => self.associated_calculation(&payment)?,
            None => None,
        };
        let id = associated.as_deref().unwrap_or("taxcalc_none");
        self.try_read(&["tax", "calculations", id], calculation::WITH_SHIPPING_BREAKDOWN)?;
        self.try_read(&["tax", "calculations", id, "line_items"], calculation::WITH_LINE_BREAKDOWNS)
    }

    fn newest(&self, path: &[&str]) -> Result<Option<String>> {
        let list: List<Reference> = self.get(path, &[("limit", "1")])?;
        Ok(id_of(&list.data.into_iter().next()))
    }

    fn try_list(&self, resource: &str, expansion: Option<&str>) -> Result<()> {
        let mut query = vec![("limit", "1")];
        query.extend(expansion.map(|expansion| ("expand[]", expansion)));
        self.try_read(&[resource], &query)
    }

    fn try_read(&self, path: &[&str], query: Query) -> Result<()> {
        self.get::<AnyObject>(path, query)?;
        Ok(())
    }
}
