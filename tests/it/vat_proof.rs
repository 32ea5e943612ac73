//! The proof of the buyer's VAT id behind an EU reverse charge.

use faturista::actions::{decisions, review};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::vat_proof::{Checker, Validity};
use faturista::fiscal::{Decisions, ReasonCode};
use faturista::sandbox::{
    BuyerSpec, Effect, Fault, HeldType, LineSpec, Operation, SaleSpec, Service, TaxSpec, ViesSim,
};
use faturista::store::firm::rehearsals;
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use crate::browser::complaint;
use crate::desk::Desk;
use crate::world::{ACTOR, DAY, HOUR, Provider, Seller, World};

const NIF: &str = "599999993";
const GERMAN: &str = "DE111111125";
const SPANISH: &str = "ESB12345674";

fn oficina(world: &World) -> Seller {
    world.seller("oficina", Provider::InvoiceXpress, json!({"tax_id": NIF}))
}

fn business(country: &str, number: &str) -> BuyerSpec {
    BuyerSpec::new(&format!("Exemplo {country}")).address(country, "10115", "Cidade").tax_id("eu_vat", number)
}

fn reverse_charged(buyer: BuyerSpec) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Licença", 1230).tax(TaxSpec::new("19", "DE").reason("reverse_charge"))]).buyer(buyer)
}

fn to_german() -> SaleSpec {
    reverse_charged(business("DE", GERMAN))
}

fn questions(world: &World) -> usize {
    world.vies.faults().total_calls()
}

#[test]
fn the_proof_is_kept_with_the_sale_and_serves_for_thirty_days() {
    let world = World::new();
    let seller = oficina(&world);
    let desk = Desk::new(&world, &seller);
    let first = desk.sell(&to_german());
    assert_eq!(desk.state(&first), SaleStatus::Issued);
    let page = desk.browser.page(&desk.url(&first));
    assert!(page.contains("<code>WAPISIMULADO0001</code>") && page.contains("in consultation WAPISIMULADO0001."));
    assert!(!world.holds_in_the_clear(&GERMAN[2..]));

    world.clock.advance(29 * DAY);
    let second = world.sell(&seller, &to_german());
    assert_eq!(world.report(&seller, &second.id).vat_check, world.report(&seller, &first.id).vat_check);
    assert_eq!(questions(&world), 1);

    world.clock.advance(2 * DAY);
    world.vies.strike_off(GERMAN);
    let third = world.sell(&seller, &to_german());
    desk.assert_waits_for(&third, ReasonCode::VatIdInvalid);
}

#[test]
fn only_a_reverse_charge_within_the_eu_is_asked_about_and_greece_is_el() {
    let world = World::new();
    let seller = oficina(&world);
    let british = BuyerSpec::new("Example Ltd").address("GB", "N1 1AA", "London").tax_id("gb_vat", "GB123456789");
    for spec in [SaleSpec::new(), SaleSpec::new().buyer(business("DE", GERMAN)), reverse_charged(british)] {
        let sale = world.sell(&seller, &spec);
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    }
    assert_eq!(questions(&world), 0);

    world.sell(&seller, &reverse_charged(business("GR", "EL123456783")));
    let asked = world.vies.faults().requests()[0].1.json();
    let expected = json!({"countryCode": "EL", "vatNumber": "123456783", "requesterMemberStateCode": "PT", "requesterNumber": NIF});
    assert_eq!(asked, expected);
}

#[test]
fn stripes_verdict_counts_while_it_is_recent_or_vies_cannot_say() {
    let cases = [
        ("verified", 1, true, SaleStatus::Issued, Checker::Stripe),
        ("verified", 31, true, SaleStatus::Issued, Checker::Vies),
        ("pending", 0, true, SaleStatus::Issued, Checker::Vies),
        ("unverified", 40, true, SaleStatus::Issued, Checker::Vies),
        ("unverified", 40, false, SaleStatus::Review, Checker::Stripe),
    ];
    for (status, days, is_vies_up, state, checker) in cases {
        let world = World::new();
        let seller = oficina(&world);
        if !is_vies_up {
            world.vies.faults().add(Fault::any(Effect::Drop));
        }
        let buyer = business("DE", GERMAN).verification(status, world.clock.now() - days * DAY);
        let sale = world.sell(&seller, &reverse_charged(buyer));
        let report = world.report(&seller, &sale.id);
        assert_eq!((report.state, report.vat_check.unwrap().checker), (state, checker), "{status} {days}");
    }
}

#[test]
fn a_sale_that_awaits_vies_holds_up_no_other() {
    let world = World::new();
    let seller = oficina(&world);
    let foreign = seller.shop.invoice(&to_german());
    let domestic = seller.shop.invoice(&SaleSpec::new());
    let lane = faturista::job_kind::Lane::Vies.of(faturista::store::SERVER);
    world.app.store.write(|db| faturista::queue::lanes::hold(db, lane, db.now + HOUR)).unwrap();
    world.deliver(&seller, foreign.events.iter().chain(&domestic.events));
    world.run_for(HOUR / 12);
    assert_eq!(world.state(&seller, &foreign.id), SaleStatus::Pending);
    assert_eq!(world.state(&seller, &domestic.id), SaleStatus::Issued);

    world.settle();
    assert_eq!(world.state(&seller, &foreign.id), SaleStatus::Issued, "the wait has a limit");
}

#[test]
fn whatever_keeps_vies_from_saying_the_sale_is_issued_and_a_later_no_is_a_finding() {
    let codes = [
        (200, "SERVICE_UNAVAILABLE"),
        (200, "MS_UNAVAILABLE"),
        (500, "TIMEOUT"),
        (200, "GLOBAL_MAX_CONCURRENT_REQ"),
        (400, "GLOBAL_MAX_CONCURRENT_REQ_TIME"),
        (200, "MS_MAX_CONCURRENT_REQ"),
        (500, "MS_MAX_CONCURRENT_REQ_TIME"),
        (200, "A_NEW_CODE"),
    ];
    let errors = codes.map(|(status, code)| ViesSim::error(status, code));
    for effect in errors.into_iter().chain([Effect::Drop, Effect::Status(200), Effect::Status(503)]) {
        let mut world = World::new();
        let seller = oficina(&world);
        world.vies.strike_off(GERMAN);
        world.vies.faults().add(Fault::any(effect));
        let sale = world.sell(&seller, &to_german());
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
        assert!(world.finding_kinds(&seller).is_empty() && world.problems(&seller).is_empty());
        assert!(!world.holds_in_the_clear(&GERMAN[2..]));

        world.restart();
        world.vies.faults().clear();
        world.run_for(HOUR);
        assert_eq!(world.finding_kinds(&seller), [FindingKind::VatIdInvalid]);
    }
}

#[test]
fn a_busy_member_state_is_left_alone_while_the_others_are_asked() {
    let world = World::new();
    let seller = oficina(&world);
    world.vies.faults().add(Fault::any(ViesSim::error(200, "MS_MAX_CONCURRENT_REQ")).containing("\"DE\""));
    // Nothing is issued just after a start.
    world.run_for(HOUR / 12);
    let specs = [to_german(), to_german(), to_german(), reverse_charged(business("ES", SPANISH))];
    let sales = specs.map(|spec| seller.shop.invoice(&spec));
    world.deliver(&seller, sales.iter().flat_map(|sale| &sale.events));
    world.run_due();
    assert_eq!(questions(&world), 2);

    world.settle();
    assert!(sales.iter().all(|sale| world.state(&seller, &sale.id) == SaleStatus::Issued));
    assert!(world.report(&seller, &sales[3].id).vat_check.is_some());
}

#[test]
fn a_number_that_vies_never_answers_about_is_a_finding() {
    for (code, wait) in [("VAT_BLOCKED", HOUR), ("MS_UNAVAILABLE", 8 * DAY)] {
        let world = World::new();
        let seller = oficina(&world);
        world.vies.faults().add(Fault::any(ViesSim::error(200, code)));
        let sale = world.sell(&seller, &to_german());
        world.run_for(wait);
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
        assert!(world.finding_kinds(&seller).contains(&FindingKind::VatIdUnchecked), "{code}");

        let asked = questions(&world);
        world.run_for(DAY / 2);
        assert_eq!(questions(&world), asked);
    }
}

#[test]
fn a_blocked_server_stops_asking_and_says_so() {
    let world = World::new();
    let seller = oficina(&world);
    world.vies.faults().add(Fault::any(ViesSim::error(200, "IP_BLOCKED")).times(1));
    let sale = world.sell(&seller, &to_german());
    world.sell(&seller, &reverse_charged(business("ES", SPANISH)));
    assert_eq!(questions(&world), 1);
    assert!(world.server_findings().contains(&FindingKind::ViesBlocked));

    world.run_for(DAY + 7 * HOUR);
    assert!(!world.server_findings().contains(&FindingKind::ViesBlocked));
    assert_eq!(world.report(&seller, &sale.id).vat_check.unwrap().validity, Validity::Valid);
}

#[test]
fn a_company_that_vies_refuses_is_told_and_its_buyers_are_checked_without_it() {
    let world = World::new();
    let seller = oficina(&world);
    world.vies.strike_off(&format!("PT{NIF}"));
    let sale = world.sell(&seller, &to_german());
    let verdict = world.report(&seller, &sale.id).vat_check.unwrap();
    assert_eq!((verdict.validity, verdict.consultation), (Validity::Valid, None));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::ViesRequesterRefused]);

    world.vies.register(&format!("PT{NIF}"));
    world.sell(&seller, &reverse_charged(business("ES", SPANISH)));
    assert!(world.finding_kinds(&seller).is_empty());
}

#[test]
fn a_retry_asks_again_and_an_outage_does_not_undo_a_no() {
    let world = World::new();
    let seller = oficina(&world);
    let desk = Desk::new(&world, &seller);
    world.vies.faults().add(Fault::any(ViesSim::error(400, "INVALID_INPUT")).times(1));
    let sale = desk.sell(&to_german());
    desk.assert_waits_for(&sale, ReasonCode::VatIdInvalid);

    world.vies.faults().add(Fault::any(Effect::Drop));
    review::retry(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None).unwrap();
    world.settle();
    desk.assert_waits_for(&sale, ReasonCode::VatIdInvalid);

    world.vies.faults().clear();
    world.clock.advance(HOUR / 6);
    desk.fix(&desk.url(&sale), &[("do", "retry")]);
    assert_eq!(desk.state(&sale), SaleStatus::Issued);
}

#[test]
fn a_person_corrects_the_number_charges_vat_or_gives_other_evidence() {
    let world = World::new();
    let seller = oficina(&world);
    let desk = Desk::new(&world, &seller);
    world.vies.strike_off(GERMAN);
    let [corrected, taxed, vouched] = [(); 3].map(|()| desk.sell(&to_german()));

    desk.fix(&desk.url(&corrected), &[("do", "buyer"), ("tax_id", "de 222 222 220")]);
    assert_eq!(seller.document(&corrected.id).exemption.as_deref(), Some("M40"));
    assert_eq!(world.report(&seller, &corrected.id).vat_check.unwrap().validity, Validity::Valid);

    let tax = format!("tax:{}", seller.books.tax_id("23", "PT"));
    let line = [("do", "lines"), ("description0", "Licença"), ("gross0", "12,30"), ("tax0", &tax)];
    desk.fix(&format!("{}/lines", desk.url(&taxed)), &line);
    assert_eq!(seller.document(&taxed.id).tax, 230);

    let blank = desk.send(&desk.url(&vouched), &[("do", "vouch"), ("vat_id_evidence", " ")]);
    assert!(complaint(&blank.text()).contains("#vat_id_evidence"));
    desk.fix(&desk.url(&vouched), &[("do", "vouch"), ("vat_id_evidence", "Certidão de 03/03")]);
    assert!(desk.browser.page(&desk.url(&vouched)).contains("Certidão de 03/03"));
    assert_eq!(desk.issued(HeldType::FR).len(), 3);
    assert!(world.finding_kinds(&seller).is_empty());
}

#[test]
fn a_no_that_comes_while_the_draft_waits_stops_its_finalising() {
    let world = World::new();
    let seller = oficina(&world);
    world.vies.strike_off(GERMAN);
    world.vies.faults().add(Fault::any(Effect::Drop).times(1));
    seller.books.faults().add(Fault::on(Operation::Finalise, Effect::Throttle(300)).times(1));
    let sale = world.sell(&seller, &to_german());
    assert_eq!(world.reasons(&seller, &sale.id), [ReasonCode::VatIdInvalid]);
    assert!(seller.books.documents().is_empty() && world.finding_kinds(&seller).is_empty());

    let evidence = Decisions { vat_id_evidence: Some("Certidão".to_owned()), ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(&seller, &sale.id).id, None, evidence, false).unwrap();
    world.settle();
    assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
}

#[test]
fn the_rehearsal_reports_it_and_asks_once_about_each_buyer() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-03-10"}));
    let desk = Desk::new(&world, &seller);
    world.vies.strike_off(GERMAN);
    for spec in [to_german(), to_german(), reverse_charged(business("ES", SPANISH))] {
        seller.shop.invoice(&spec.paid_at(world.clock.now() - 10 * DAY));
    }
    desk.browser.post("/companies/oficina/rehearsal", &[("days", "30")]);
    world.settle();
    let company = world.company(&seller).id;
    let tally = world.read(|db| rehearsals::get(db, company)).unwrap().tally;
    assert_eq!((tally.issued.sales, tally.stopped.sales, questions(&world)), (1, 2, 2));
    assert!(desk.browser.page("/companies/oficina/rehearsal").contains("VAT id not valid in VIES"));
}
