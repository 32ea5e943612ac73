//! Settings that change after a sale was skipped, or while its draft waits.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, HeldState, HeldType, Operation, Sale, SaleSpec};
use serde_json::json;

use super::untaxed;
use crate::browser::complaint;
use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::{HOUR, MINUTE, World, on_both_providers};

const DETAILS: &str = "/companies/oficina/setup/details";

fn paid_on(day: &str) -> SaleSpec {
    SaleSpec::new().paid_at(format!("{day}T10:00:00Z").parse().unwrap())
}

/// A sale whose draft waits for ten minutes to be finalised.
fn held_up(desk: &Desk, spec: &SaleSpec) -> Sale {
    desk.seller.once(Operation::Finalise, Effect::Throttle(600));
    let sale = desk.seller.shop.invoice(spec);
    desk.world.deliver(desk.seller, &sale.events);
    desk.world.run_for(MINUTE * 5);
    assert_eq!(desk.seller.document(&sale.id).state, HeldState::Draft);
    sale
}

#[test]
fn the_sales_that_an_earlier_start_date_uncovers_are_confirmed_together() {
    on_both_providers(json!({"start_date": "2027-03-10"}), |world, seller| {
        let desk = Desk::new(world, seller);
        let known = desk.sell(&paid_on("2027-03-02"));
        assert_eq!(world.reasons(seller, &known.id), [ReasonCode::BeforeStartDate]);
        let unknown = seller.shop.invoice(&paid_on("2026-06-15"));
        world.apply(seller, json!({"start_date": "2026-03-10"})).unwrap();
        world.process(seller, &unknown.events);
        world.run_for(HOUR * 2);
        for sale in [&known, &unknown] {
            desk.assert_waits_for(sale, ReasonCode::MaybeInvoicedElsewhere);
        }
        assert!(seller.books.documents().is_empty());
        assert_eq!(desk.state(&desk.sell(&SaleSpec::new())), SaleStatus::Issued);

        desk.fix(&desk.group(), &[("do", "anyway")]);
        assert_eq!(desk.issued(HeldType::FR).len(), 3);
    });
}

#[test]
fn a_retry_does_not_issue_what_a_removed_exclusion_uncovers() {
    on_both_providers(json!({"exclusions": [{"application": "ca_loja"}]}), |world, seller| {
        let desk = Desk::new(world, seller);
        let spec = SaleSpec::new().application("ca_loja");
        let sale = desk.sell(&spec);
        world.run_for(HOUR);
        world.apply(seller, json!({"exclusions": []})).unwrap();
        world.settle();
        desk.assert_waits_for(&sale, ReasonCode::MaybeInvoicedElsewhere);
        desk.fix(&desk.url(&sale), &[("do", "retry")]);
        reconcile(world, seller);
        desk.assert_waits_for(&sale, ReasonCode::MaybeInvoicedElsewhere);

        world.run_for(HOUR);
        assert_eq!(desk.state(&desk.sell(&spec)), SaleStatus::Issued);
    });
}

#[test]
fn a_later_start_date_first_names_the_waiting_sales_that_it_skips() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let waiting = desk.sell(&untaxed(1230));
        let issued = desk.sell(&SaleSpec::new());
        let form = [("name", "Oficina"), ("start_date", "01/04/2027"), ("time_zone", "Europe/Lisbon")];
        let preview = desk.browser.post(DETAILS, &form);
        assert!(preview.text().contains(&waiting.id) && !preview.text().contains(&issued.id));
        assert!(preview.text().contains("The start date moves from"));
        desk.assert_waits_for(&waiting, ReasonCode::TaxMissing);

        assert_eq!(desk.browser.confirm(DETAILS, &preview).status, 303);
        assert_eq!(world.reasons(seller, &waiting.id), [ReasonCode::BeforeStartDate]);
        assert_eq!(desk.state(&issued), SaleStatus::Issued);
    });
}

#[test]
fn a_start_date_that_has_not_come_is_asked_about_and_shown() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let save =
        |day| desk.browser.post(DETAILS, &[("name", "Oficina"), ("start_date", day), ("time_zone", "Europe/Lisbon")]);
    assert!(complaint(&save("01/11/2072").text()).contains("more than a year away"));
    let question = save("01/11/2027");
    assert!(question.text().contains("No payment will be invoiced until then"));
    assert_eq!(desk.state(&desk.sell(&SaleSpec::new())), SaleStatus::Issued);

    assert_eq!(desk.browser.confirm(DETAILS, &question).status, 303);
    let overview = desk.browser.page("/companies/oficina");
    assert!(overview.contains("Starts later") && !overview.contains("It is issuing"));
    assert_eq!(save("01/11/2027").status, 303);
}

#[test]
fn promise_8_a_draft_is_not_finalised_once_finalising_is_turned_off() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = held_up(&desk, &SaleSpec::new());
        world.apply(seller, json!({"document": {"finalize": false}})).unwrap();
        world.run_for(HOUR);
        assert_eq!(desk.state(&sale), SaleStatus::Draft);
        assert_eq!(seller.document(&sale.id).state, HeldState::Draft);
    });
}

#[test]
fn a_draft_is_made_again_when_its_exemption_was_corrected() {
    on_both_providers(json!({"default_exemption": "M07"}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = held_up(&desk, &untaxed(1230));
        world.apply(seller, json!({"default_exemption": "M10"})).unwrap();
        world.run_for(HOUR);
        let invoice = seller.document(&sale.id);
        assert_eq!((invoice.state, invoice.exemption.as_deref()), (HeldState::Final, Some("M10")));
    });
}

#[test]
fn a_draft_is_withdrawn_when_the_settings_no_longer_cover_its_sale() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = held_up(&desk, &SaleSpec::new());
        world.apply(seller, json!({"taxes": [seller.rule("6", "PT")]})).unwrap();
        world.run_for(HOUR);
        desk.assert_waits_for(&sale, ReasonCode::TaxUnmapped);
        assert!(seller.books.documents().is_empty());
    });
}
