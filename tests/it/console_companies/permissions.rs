//! The permissions that a client is asked to give a Stripe key are those that the product needs.

use faturista::actions::checkup;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, Reply, SaleSpec, Service};
use faturista::stripe::permissions::Permission;
use faturista::words::Language;
use serde_json::json;

use super::{new_company, open, refused, submit, submit_and_agree};
use crate::browser::Browser;
use crate::world::{Provider, Seller, World};

/// As Stripe's form names each, and as its API does.
const PERMISSIONS: [(&str, &str); 18] = [
    ("Accounts", "connected_account_read"),
    ("Balance", "balance_read"),
    ("Balance Transaction Sources", "balance_transaction_source_read"),
    ("Charges and Refunds", "charge_read"),
    ("Checkout Sessions", "checkout_session_read"),
    ("Credit Notes", "credit_note_read"),
    ("Customers", "customer_read"),
    ("Disputes", "dispute_read"),
    ("Events", "event_read"),
    ("Invoices", "invoice_read"),
    ("Payment Intents", "payment_intent_read"),
    ("Payouts", "payout_read"),
    ("Prices", "plan_read"),
    ("Products", "product_read"),
    ("Subscriptions", "subscription_read"),
    ("Tax Calculations and Transactions", "tax_calculations_and_transactions_read"),
    ("Tax IDs", "tax_id_read"),
    ("Tax Rates", "tax_rate_read"),
];

fn faults(world: &World, seller: &Seller) -> String {
    checkup::check(&world.app, &world.company(seller), Language::En).unwrap().faults.concat()
}

#[test]
fn a_key_made_from_the_clients_instructions_does_all_the_work() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let page = open(&ana, "/setup/stripe");
    let asked_for = page.split_once("Give it “Read” on: ").unwrap().1.split_once('.').unwrap().0;
    assert_eq!(asked_for, PERMISSIONS.map(|(name, _)| name).join(", "));
    assert!(include_str!("../../../docs/settings.md").contains(asked_for));
    seller.shop.new_key_with(&PERMISSIONS.map(|(_, code)| code));
    world.apply(&seller, json!({})).unwrap();

    let spec = SaleSpec::new();
    let shop = &seller.shop;
    let sales = [shop.invoice(&spec), shop.checkout(&spec), shop.payment_intent(&spec), shop.subscribe(&spec)];
    shop.refund_with_credit_note(&sales[0], &[(0, 100)]);
    shop.dispute(&sales[1]);
    shop.payout();
    submit(&ana, "/rehearsal", &[("days", "30")]);
    world.process(&seller, &shop.take_events());
    world.catch_up(&seller);

    assert_eq!(world.problems(&seller), []);
    assert_eq!(world.state(&seller, &sales[3].id), SaleStatus::Issued);
    assert!(!open(&ana, "/rehearsal").contains("did not reach the end"));
    assert_eq!(world.company(&seller).stripe.offers("eur").unwrap().len(), 1);
    assert_eq!(faults(&world, &seller), "");
}

#[test]
fn the_check_names_each_missing_permission_and_no_other() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    seller.shop.checkout(&SaleSpec::new());
    for (name, code) in PERMISSIONS {
        seller.shop.new_key(&[code]);
        world.apply(&seller, json!({})).unwrap();
        let said = faults(&world, &seller);
        assert!(said.contains(&format!("read: {name}. ")), "{name}: {said}");
    }
}

#[test]
fn the_check_makes_the_reads_of_shipping_and_of_tax_calculations() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    seller.shop.invoice(&SaleSpec::new());
    seller.shop.checkout(&SaleSpec::new());
    let refusing = |text: &str| {
        world.stripe.faults().clear();
        let refusal = Reply::json(403, &json!({"error": {"type": "invalid_request_error", "message": "Not allowed."}}));
        world.stripe.faults().add(Fault::any(Effect::Answer(refusal)).containing(text));
        Permission::names(world.company(&seller).stripe.permissions().unwrap().missing())
    };
    assert_eq!(refusing("shipping_cost.taxes"), "Checkout Sessions, Invoices");
    assert_eq!(refusing("tax/calculations"), "Tax Calculations and Transactions", "no payment has a calculation");

    seller.shop.payment_intent(&SaleSpec::new());
    for read in ["tax/associations", "shipping_cost.tax_breakdown", "data.tax_breakdown"] {
        assert_eq!(refusing(read), "Tax Calculations and Transactions", "{read}");
    }
}

#[test]
fn a_key_that_lacks_permissions_leaves_its_step_open_and_never_replaces_a_better_one() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    let key = seller.shop.new_key(&["dispute_read", "plan_read"]);
    let page = submit_and_agree(&ana, "/setup/stripe", &[("api_key", &format!(" {key}\r\n"))]);
    assert!(page.contains("2 read permissions are missing") && !page.contains(&key));
    assert!(page.contains("Not tried"), "no payment has a tax calculation to read");
    let tasks = open(&ana, "/setup");
    assert!(tasks.contains("1 of 11 steps done") && tasks.contains("Disputes, Prices"));

    submit(&ana, "/setup/stripe", &[("api_key", &seller.shop.new_key(&[]))]);
    assert!(open(&ana, "/setup").contains("2 of 11 steps done"));
    refused(&ana, "/setup/stripe", &[("api_key", &key)], "read: Disputes, Prices.");
}

#[test]
fn two_keys_of_one_account_are_told_even_when_they_may_not_read_it() {
    let world = World::new();
    let other = Seller::new(&world, "atelier", Provider::InvoiceXpress, world.stripe.shop("atelier"));
    other.shop.new_key(&["connected_account_read"]);
    let other = world.add(other, json!({}));
    world.sell(&other, &SaleSpec::new());
    let (ana, _) = new_company(&world, Provider::InvoiceXpress);
    refused(&ana, "/setup/stripe", &[("api_key", &other.shop.new_key(&["connected_account_read"]))], "Another company");
}

#[test]
fn changing_a_plan_says_when_the_key_may_not_list_prices() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let sale = seller.shop.subscribe(&SaleSpec::new());
    world.process(&seller, &sale.events);
    seller.shop.new_key(&["plan_read"]);
    world.apply(&seller, json!({})).unwrap();
    let id = world.sale(&seller, &sale.id).subscription.unwrap();
    assert!(ana.page(&format!("/subscriptions/oficina/{id}/change")).contains("permission to read: Prices"));
}
