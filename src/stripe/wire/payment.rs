//! A PaymentIntent and its charge.

use jiff::Timestamp;
use serde::Deserialize;

use super::balance::BalanceTransaction;
use super::customer::{Address, Shipping};
use super::error::ApiError;
use super::fields::{not_blank, or_default, seconds};
use super::objects::identified;
use super::{Expandable, Feature, Metadata, Reference, Text};
use crate::fiscal::Cents;

#[derive(Deserialize)]
pub struct PaymentIntent {
    #[serde(deserialize_with = "not_blank")]
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub livemode: bool,
    #[serde(default, with = "seconds::optional")]
    pub created: Option<Timestamp>,
    pub status: Option<IntentStatus>,
    #[serde(deserialize_with = "not_blank")]
    pub currency: String,
    pub amount_received: Cents,
    #[serde(default, deserialize_with = "or_default")]
    pub amount_details: AmountDetails,
    pub description: Text,
    pub receipt_email: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub shipping: Shipping,
    pub customer: Option<Reference>,
    /// In place of `customer`, where an Account stands for the buyer.
    pub customer_account: Option<Reference>,
    pub application: Option<Reference>,
    pub on_behalf_of: Option<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub transfer_data: TransferData,
    pub latest_charge: Option<Expandable<Charge>>,
    pub last_payment_error: Option<ApiError>,
    #[serde(default, deserialize_with = "or_default")]
    pub payment_details: PaymentDetails,
    #[serde(default, deserialize_with = "or_default")]
    pub hooks: Hooks,
    #[serde(default, deserialize_with = "or_default")]
    pub managed_payments: Feature,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

identified!(PaymentIntent);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntentStatus {
    Canceled,
    Processing,
    RequiresAction,
    RequiresCapture,
    RequiresConfirmation,
    RequiresPaymentMethod,
    Succeeded,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct AmountDetails {
    #[serde(default, deserialize_with = "or_default")]
    pub tip: Tip,
    #[serde(default, deserialize_with = "or_default")]
    pub tax: DeclaredTax,
}

#[derive(Default, Deserialize)]
pub struct Tip {
    pub amount: Option<Cents>,
}

#[derive(Default, Deserialize)]
pub struct DeclaredTax {
    pub total_tax_amount: Option<Cents>,
}

#[derive(Default, Deserialize)]
pub struct TransferData {
    pub destination: Option<Reference>,
}

#[derive(Default, Deserialize)]
pub struct PaymentDetails {
    pub order_reference: Text,
}

#[derive(Default, Deserialize)]
pub struct Hooks {
    #[serde(default, deserialize_with = "or_default")]
    pub inputs: HookInputs,
}

#[derive(Default, Deserialize)]
pub struct HookInputs {
    #[serde(default, deserialize_with = "or_default")]
    pub tax: TaxHook,
}

#[derive(Default, Deserialize)]
pub struct TaxHook {
    pub calculation: Option<Reference>,
}

#[derive(Deserialize)]
pub struct Charge {
    pub id: Text,
    #[serde(default, with = "seconds::optional")]
    pub created: Option<Timestamp>,
    /// Can be null just after the charge succeeds.
    pub balance_transaction: Option<Expandable<BalanceTransaction>>,
    #[serde(default, deserialize_with = "or_default")]
    pub billing_details: BillingDetails,
    #[serde(default, deserialize_with = "or_default")]
    pub shipping: Shipping,
    #[serde(default, deserialize_with = "or_default")]
    pub payment_method_details: MethodDetails,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata,
}

#[derive(Default, Deserialize)]
pub struct BillingDetails {
    pub name: Text,
    pub email: Text,
    #[serde(default, deserialize_with = "or_default")]
    pub address: Address,
    pub tax_id: Text,
}

#[derive(Default, Deserialize)]
pub struct MethodDetails {
    #[serde(rename = "type")]
    pub kind: Option<MethodKind>,
    #[serde(default, deserialize_with = "or_default")]
    pub card: Card,
    #[serde(default, deserialize_with = "or_default")]
    pub card_present: Card,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MethodKind {
    BacsDebit,
    Card,
    CardPresent,
    CustomerBalance,
    MbWay,
    Multibanco,
    SepaCreditTransfer,
    SepaDebit,
    UsBankAccount,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct Card {
    pub funding: Option<Funding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Funding {
    Debit,
    #[serde(other)]
    Other,
}
