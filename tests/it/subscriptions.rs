//! The copy of each subscription, the import, and the commands.

use faturista::actions::subscriptions::{self as actions, SubscriptionReport};
use faturista::app::ActionResult;
use faturista::fiscal::subscription::{Attention, Command};
use faturista::job_kind::JobKind;
use faturista::sandbox::{Effect, Fault, HeldType, LineSpec, Operation, SaleSpec, Service};
use faturista::store::billing::subscriptions;
use serde_json::{Value, json};

use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World, refusal};

fn copy(world: &World, seller: &Seller, id: &str) -> Option<SubscriptionReport> {
    let company = world.company(seller).id;
    world.read(|db| subscriptions::find(db, company, id)).map(Into::into)
}

fn order(world: &World, seller: &Seller, id: &str, command: Command) -> ActionResult<bool> {
    actions::command(&world.app, ACTOR, &world.company(seller), id, &command)
}

fn catch_up(world: &World, seller: &Seller) {
    world.deliver(seller, &seller.shop.take_events());
    world.run_due();
}

fn subscribed(spec: &SaleSpec) -> (World, Seller, String) {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let id = seller.shop.subscribe(spec).subscription.unwrap();
    catch_up(&world, &seller);
    (world, seller, id)
}

#[track_caller]
fn assert_copied(world: &World, seller: &Seller, id: &str) {
    let (ours, theirs) = (copy(world, seller, id).unwrap(), seller.shop.object(id));
    let item = &theirs["items"]["data"][0];
    let period_end = ours.current_period_end.map(|end| end.as_second());
    assert_eq!(
        json!([ours.status, ours.price, period_end, ours.collection_paused, ours.latest_invoice]),
        json!([
            theirs["status"],
            item["price"]["id"],
            item["current_period_end"],
            theirs["pause_collection"].is_object(),
            theirs["latest_invoice"]
        ])
    );
}

#[test]
fn a_shuffled_and_duplicated_lifecycle_ends_at_stripes_state_with_one_invoice_per_paid_period() {
    for seed in 0..12 {
        let (world, mut rng) = (World::new(), fastrand::Rng::with_seed(seed));
        let provider = if seed % 2 == 0 { Provider::InvoiceXpress } else { Provider::TocOnline };
        let seller = world.seller("oficina", provider, Value::Null);
        let (shop, mut held) = (&seller.shop, Vec::new());
        // Some of each step's events come now, some after later steps, and half of them twice.
        let mut deliver = |all: bool| {
            for event in shop.take_events() {
                held.extend(std::iter::repeat_n(event, rng.usize(1..=2)));
            }
            rng.shuffle(&mut held);
            for event in held.split_off(if all { 0 } else { rng.usize(..=held.len()) }) {
                world.deliver(&seller, [&event]);
                (0..rng.u8(..3)).for_each(|_| _ = world.step().unwrap());
            }
            world.clock.advance(HOUR);
        };

        let first = shop.subscribe_through_checkout(&SaleSpec::new());
        let id = first.subscription.clone().unwrap();
        deliver(false);
        let second = shop.renew(&id);
        deliver(false);
        let third = shop.fail_renewal(&id);
        deliver(false);
        shop.pay(&third);
        deliver(false);
        let price = shop.price(&LineSpec::new("Plano Pro", 25_000));
        assert!(order(&world, &seller, &id, actions::change(&price, None).unwrap()).unwrap());
        deliver(false);
        let fourth = shop.renew(&id);
        let ending = [Command::Pause, Command::Cancel, Command::CancelNow];
        for command in ending.into_iter().take(1 + seed as usize % 3) {
            assert!(order(&world, &seller, &id, command).unwrap());
            deliver(false);
        }
        deliver(true);
        world.settle();

        assert_copied(&world, &seller, &id);
        let ours = copy(&world, &seller, &id).unwrap();
        let state = (ours.access, ours.cancel_at_period_end, ours.attention, ours.price);
        assert_eq!(state, (seed % 3 != 2, seed % 3 == 1, None, Some(price)), "seed {seed}");
        for sale in [&first, &second, &third, &fourth] {
            assert_eq!(seller.document(&sale.id).kind, HeldType::FR, "seed {seed}");
        }
        assert_eq!(seller.books.documents().len(), 4, "no credit note and no second invoice, seed {seed}");
    }
}

#[test]
fn attention_and_the_link_come_from_the_latest_invoice_and_go_when_it_is_paid() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    for attention in [Attention::PaymentFailed, Attention::ActionRequired] {
        let renewal = match attention {
            Attention::PaymentFailed => seller.shop.fail_renewal(&id),
            Attention::ActionRequired => seller.shop.renew_requiring_action(&id),
        };
        world.deliver(&seller, [renewal.event("invoice.payment_failed")]);
        world.run_due();
        let ours = copy(&world, &seller, &id).unwrap();
        assert_eq!((&*ours.status, ours.access, ours.attention), ("past_due", true, Some(attention)));
        assert_eq!(json!(ours.buyer_link), seller.shop.object(&renewal.id)["hosted_invoice_url"]);

        seller.shop.pay(&renewal);
        catch_up(&world, &seller);
        let ours = copy(&world, &seller, &id).unwrap();
        assert_eq!((&*ours.status, ours.attention, ours.buyer_link), ("active", None, None));
    }
}

#[test]
fn the_client_reference_the_link_and_the_plans_name_are_not_stored_in_the_clear() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let spec = SaleSpec::of([LineSpec::new("Avença de Rita Exemplo", 1000)]).client_reference_id("rita@example.com");
    let id = seller.shop.subscribe_through_checkout(&spec).subscription.unwrap();
    seller.shop.fail_renewal(&id);
    catch_up(&world, &seller);
    let ours = copy(&world, &seller, &id).unwrap();
    assert_eq!(ours.client_reference_id.as_deref(), Some("rita@example.com"));
    assert!(world.holds_in_the_clear(&id));
    for private in ["rita@example.com", "Rita Exemplo", ours.buyer_link.as_deref().unwrap()] {
        assert!(!world.holds_in_the_clear(private), "{private}");
    }
}

#[test]
fn existing_subscriptions_are_imported_by_the_page_and_drift_is_healed_within_a_week() {
    let world = World::new();
    let seller = Seller::new(&world, "oficina", Provider::InvoiceXpress, world.stripe.shop("oficina"));
    let subscribe = |n| {
        let spec = SaleSpec::new().client_reference_id(&format!("user-{n}"));
        seller.shop.subscribe_through_checkout(&spec).subscription.unwrap()
    };
    let ids: Vec<String> = (0..130).map(subscribe).collect();
    seller.shop.fail_renewal(&ids[0]);
    world.clock.advance(40 * DAY);

    let seller = world.add(seller, json!({"start_date": "2027-04-15"}));
    for (n, id) in ids.iter().enumerate() {
        assert_copied(&world, &seller, id);
        assert_eq!(copy(&world, &seller, id).unwrap().client_reference_id, Some(format!("user-{n}")));
    }
    assert_eq!(copy(&world, &seller, &ids[0]).unwrap().attention, Some(Attention::PaymentFailed));
    let requests = world.stripe.faults().requests();
    assert_eq!(
        requests.iter().filter(|(_, request)| request.path.contains("subscriptions/")).count(),
        1,
        "only the one in debt is read by itself"
    );
    let first = world.read(|db| subscriptions::list(db, &[world.company(&seller).id], &Default::default(), 0, 1));
    assert_eq!(first[0].stripe.terms.id, ids[0]);

    seller.shop.overwrite(&ids[7], json!({"status": "unpaid"}));
    world.clock.advance(7 * DAY);
    world.run_due();
    assert!(!copy(&world, &seller, &ids[7]).unwrap().access);
}

#[test]
fn an_imports_page_never_overwrites_a_newer_read() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    let company = world.company(&seller);
    let (app, shop, cancelled, reader) = (world.app.clone(), seller.shop.clone(), id.clone(), company.clone());
    let overtake = move || {
        shop.cancel_subscription(&cancelled);
        let fresh = reader.stripe.subscription(&cancelled).unwrap();
        app.store.write(|db| subscriptions::save(db, reader.id, &fresh)).unwrap();
    };
    world.stripe.faults().add(Fault::on(Operation::List, Effect::after(overtake)).times(1));
    world.app.store.write(|db| JobKind::Subscriptions.wake(db, company.id, "", db.now)).unwrap();
    assert!(world.step().unwrap());
    assert_eq!(copy(&world, &seller, &id).unwrap().status, "canceled");
}

#[test]
fn a_key_to_another_account_replaces_the_subscriptions() {
    let (world, seller, old) = subscribed(&SaleSpec::new());
    let moved = Seller { shop: world.stripe.shop("nova"), ..seller };
    let new = moved.shop.subscribe(&SaleSpec::new()).subscription.unwrap();
    world.clock.advance(HOUR);
    let moved = world.add(moved, Value::Null);
    assert!(copy(&world, &moved, &old).is_none());
    assert_copied(&world, &moved, &new);
}

#[test]
fn a_command_changes_nothing_here_until_stripe_is_read_and_a_repeat_sends_nothing() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    assert!(order(&world, &seller, &id, Command::Pause).unwrap());
    assert!(!order(&world, &seller, &format!(" {id}\n"), Command::Pause).unwrap());
    assert_eq!(world.stripe.faults().calls(Operation::StripeWrite), 1);
    assert!(!copy(&world, &seller, &id).unwrap().collection_paused);
    world.run_due();
    assert!(copy(&world, &seller, &id).unwrap().collection_paused);

    // With no read in between, only a new key keeps the second pause from being a replay.
    for (command, paused) in [(Command::Resume, false), (Command::Pause, true), (Command::Resume, false)] {
        assert!(order(&world, &seller, &id, command).unwrap());
        assert_eq!(seller.shop.object(&id)["pause_collection"].is_object(), paused);
    }
    seller.shop.overwrite(&id, json!({"status": "paused"}));
    assert!(order(&world, &seller, &id, Command::Resume).unwrap());
    assert_eq!(seller.shop.object(&id)["status"], "active");
}

#[test]
fn both_forms_of_scheduled_cancellation_show_and_can_be_undone() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    let period_end = copy(&world, &seller, &id).unwrap().current_period_end.unwrap();
    let scheduled = || {
        world.run_due();
        let ours = copy(&world, &seller, &id).unwrap();
        (ours.cancel_at_period_end, ours.cancel_at)
    };
    order(&world, &seller, &id, Command::Cancel).unwrap();
    assert_eq!(scheduled(), (true, Some(period_end)));
    order(&world, &seller, &id, Command::Keep).unwrap();
    assert_eq!(scheduled(), (false, None));

    seller.shop.overwrite(&id, json!({"cancel_at": period_end.as_second()}));
    assert!(!order(&world, &seller, &id, Command::Cancel).unwrap());
    assert_eq!(scheduled(), (true, Some(period_end)));
    order(&world, &seller, &id, Command::Keep).unwrap();
    assert_eq!(scheduled(), (false, None));
}

#[test]
fn a_write_of_unknown_outcome_is_repeated_with_its_key_and_made_once() {
    let (mut world, seller, id) = subscribed(&SaleSpec::new());
    seller.shop.take_events();
    world.stripe.faults().add(Fault::writes(Effect::LandLate(HOUR / 60)).times(1));
    assert_eq!(refusal(order(&world, &seller, &id, Command::Pause)), "subscription_outcome_unknown");
    world.restart();
    assert!(order(&world, &seller, &id, Command::Pause).unwrap());
    assert!(order(&world, &seller, &id, Command::Resume).unwrap());
    world.run_for(HOUR / 30);
    assert!(!order(&world, &seller, &id, Command::Resume).unwrap(), "the late pause was only a replay");
    assert_eq!(seller.shop.take_events().len(), 2);

    world.stripe.faults().add(Fault::writes(Effect::LoseReply).times(1));
    assert!(order(&world, &seller, &id, Command::CancelNow).unwrap(), "a fresh read shows that it was done");
}

#[test]
fn a_write_of_unknown_outcome_is_stored_as_format_1_stored_it() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    let database = rusqlite::Connection::open(world.location.database()).unwrap();
    let cases = [
        (Command::Pause, r#"Write { method: "POST", action: None, fields: [("pause_collection[behavior]", "void")] }"#),
        (Command::CancelNow, r#"Write { method: "DELETE", action: None, fields: [] }"#),
    ];
    for (command, format_1) in cases {
        world.stripe.faults().add(Fault::writes(Effect::LandLate(HOUR)).times(1));
        assert_eq!(refusal(order(&world, &seller, &id, command)), "subscription_outcome_unknown");
        let sql = "SELECT request FROM subscription_writes ORDER BY request LIMIT 1";
        let stored: String = database.query_row(sql, [], |row| row.get("request")).unwrap();
        assert_eq!(stored, format_1);
    }
}

#[test]
fn a_change_of_plan_keeps_the_quantity_and_asks_which_of_several_items() {
    let lines = [LineSpec::new("Lugares", 3000).quantity(3), LineSpec::new("Apoio", 500).product("prod_apoio")];
    let (world, seller, id) = subscribed(&SaleSpec::of(lines));
    let (price, before) = (seller.shop.price(&LineSpec::new("Pro", 2500)), copy(&world, &seller, &id).unwrap().items);
    let change = |price: &str, item| order(&world, &seller, &id, actions::change(price, item)?);
    assert_eq!(refusal(change(&price, None)), "subscription_item_needed");
    assert_eq!(refusal(change(" ", None)), "price_missing");
    assert_eq!(refusal(change("price_nenhum", Some(&before[0].id))), "subscription_write_refused");
    assert!(change(&price, Some(&before[0].id)).unwrap());
    world.run_due();
    let after = copy(&world, &seller, &id).unwrap().items;
    assert_eq!((&after[0].price.id, after[0].quantity, &after[1..]), (&price, Some(3), &before[1..]));
}

#[test]
fn a_refused_command_names_its_cause_and_is_no_problem_of_the_company() {
    let (world, seller, id) = subscribed(&SaleSpec::new());
    for unknown in ["sub_nenhuma", "", "..", "a/b"] {
        assert_eq!(refusal(order(&world, &seller, unknown, Command::Pause)), "subscription_unknown");
    }
    seller.shop.new_key(&["subscription_write"]);
    world.apply(&seller, Value::Null).unwrap();
    assert_eq!(refusal(order(&world, &seller, &id, Command::Cancel)), "subscription_write_forbidden");
    world.run_due();
    assert_eq!(world.problems(&seller), []);

    seller.shop.cancel_subscription(&id);
    assert_eq!(refusal(order(&world, &seller, &id, Command::Resume)), "subscription_ended");
    assert!(!order(&world, &seller, &id, Command::CancelNow).unwrap());
}

#[test]
fn a_price_without_a_name_goes_by_its_products() {
    let (world, seller, id) = subscribed(&SaleSpec::of([LineSpec::new("Plano Base", 1000)]));
    let mut items = seller.shop.object(&id)["items"].clone();
    items["data"][0]["price"]["nickname"] = Value::Null;
    seller.shop.overwrite(items["data"][0]["price"]["product"].as_str().unwrap(), json!({"name": "Clube"}));
    seller.shop.overwrite(&id, json!({"items": items}));
    let plan = || world.company(&seller).stripe.subscription(&id).unwrap().plan;
    assert_eq!(plan().as_deref(), Some("Clube"));
    seller.shop.new_key(&["product_read"]);
    world.apply(&seller, Value::Null).unwrap();
    assert_eq!(plan(), None);
}

#[test]
fn client_references_lost_with_the_master_key_are_read_again() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let first = seller.shop.subscribe_through_checkout(&SaleSpec::new().client_reference_id("user-1"));
    world.process(&seller, &first.events);
    let (id, database) = (first.subscription.unwrap(), rusqlite::Connection::open(world.location.database()).unwrap());
    let emptying =
        "UPDATE client_references SET reference_sealed = NULL; UPDATE subscriptions SET private_sealed = NULL";
    database.execute_batch(emptying).unwrap();
    assert_eq!(copy(&world, &seller, &id).unwrap().client_reference_id, None);
    seller.shop.new_key(&[]);
    world.apply(&seller, Value::Null).unwrap();
    world.run_due();
    assert_eq!(copy(&world, &seller, &id).unwrap().client_reference_id.as_deref(), Some("user-1"));
}
