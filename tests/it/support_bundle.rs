//! The support bundle gives the outline of what failed, and nothing that a stranger may not see.

use faturista::actions::{selftest, support};
use faturista::app::Config;
use faturista::sandbox::{BuyerSpec, Effect, Fault, Operation, Reply, SaleSpec};
use serde_json::{Value, json};

use crate::world::{ACTOR, Provider, START, Seller, World};

/// `doctor` asks the server whether it is healthy. This address is none, so that nothing is asked.
fn world() -> World {
    World::with(START, Config { listen: "no address".to_owned(), ..Config::default() })
}

fn bundle(world: &World) -> Value {
    support::bundle(Ok(world.app.clone())).unwrap()
}

fn answer(seller: &Seller, operation: Operation, status: u16, body: &Value) {
    seller.books.faults().add(Fault::on(operation, Effect::Answer(Reply::json(status, body))));
}

#[track_caller]
fn exchange(bundle: &Value, status: u16) -> &Value {
    let exchanges = bundle["companies"][0]["failed_exchanges"].as_array().unwrap();
    exchanges.iter().find(|exchange| exchange["status"] == status).expect("an exchange with that status")
}

#[test]
fn promise_6_it_outlines_a_refusal_that_quotes_the_buyer_and_holds_nothing_private() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni] {
        let world = world();
        let seller = world.seller("oficina", provider, Value::Null);
        let refusal = json!({
            "errors": [{"error": "Recusado para Zulmira Inventada"}],
            "zulmira@example.com": 123456789,
            "metadata": {"zulmira": true},
        });
        answer(&seller, Operation::Create, 422, &refusal);
        world.sell(&seller, &SaleSpec::new().buyer(BuyerSpec::new("Zulmira Inventada")));
        selftest::start(&world.app, ACTOR, &world.company(&seller)).unwrap();
        world.settle();
        answer(&seller, Operation::Catalog, 422, &refusal);

        let bundle = bundle(&world);
        let refused = exchange(&bundle, 422);
        assert_eq!(refused["reply"], json!({"errors": [{"error": "string"}], "*": "number", "metadata": "object"}));
        assert_eq!(bundle["companies"][0]["selftest"]["passed"], false);
        assert_eq!(bundle["versions"]["faturista"], env!("CARGO_PKG_VERSION"));
        let text = bundle.to_string().to_lowercase();
        let secrets = [seller.shop.api_key(), seller.shop.webhook_secret()];
        for private in secrets.iter().map(String::as_str).chain(["segredo-", "zulmira", "123456789", ACTOR]) {
            assert!(!text.contains(&private.to_lowercase()), "{private} in {text}");
        }
        assert!(!world.holds_in_the_clear("ulmira"));
    }
}

#[test]
fn it_outlines_a_success_that_could_not_be_read() {
    let world = world();
    let seller = world.invoicexpress("oficina");
    answer(&seller, Operation::Finalise, 200, &json!({"fatura": {"id": 9001, "total": "12.30"}}));
    world.sell(&seller, &SaleSpec::new());
    let bundle = bundle(&world);
    let unreadable = exchange(&bundle, 200);
    assert_eq!(unreadable["path"], "/invoice_receipts/*/change-state.json");
    assert_eq!(unreadable["request"], json!({"invoice": {"state": "string"}}));
    assert_eq!(unreadable["reply"], json!({"fatura": {"id": "number", "total": "string"}}));
}

#[test]
fn it_is_written_even_when_the_database_does_not_open() {
    let bundle = support::bundle(Err(anyhow::anyhow!("the disk is gone"))).unwrap();
    assert_eq!(bundle["doctor"][0]["detail"], "the disk is gone");
}
