//! An audit from its start to the links and sales that follow from it.

use faturista::actions::credits::{self, Consent};
use faturista::actions::history::report::Report;
use faturista::actions::history::{self as action, Period};
use faturista::actions::links;
use faturista::fiscal::Cents;
use faturista::fiscal::lifecycle::{CreditState, SaleStatus};
use faturista::sandbox::{Effect, Fault, HeldDocument, HeldType, Operation, SaftFile, Sale, Typed};
use faturista::store::history::entries::{self, Topic};
use faturista::store::history::{self, History};
use jiff::civil::{Date, date};
use serde_json::{Value, json};

use super::{ANA, PROVIDERS, RUI, by_hand, number, paid, spec, typed};
use crate::browser::{Browser, complaint};
use crate::world::{ACTOR, HOUR, Provider, Seller, World};

const PERIOD: Period = Period { from: date(2026, 10, 1), to: date(2026, 11, 30) };
const PAGE: &str = "/companies/oficina/history";

fn october(day: i8) -> Date {
    date(2026, 10, day)
}

struct Past {
    quoted: Sale,
    credited: Sale,
    refunded: Sale,
    missing: Sale,
    twice: Sale,
    stray: HeldDocument,
    /// Of `credited` and of `refunded`.
    refunds: [String; 2],
}

impl Past {
    fn of(seller: &Seller) -> Self {
        // Its document is dated within the period.
        paid(seller, date(2026, 9, 30), 800, RUI);
        by_hand(seller, typed(october(1), 800, Some(RUI)));
        let quoted = seller.shop.checkout(&spec(october(2), 1230, ANA));
        by_hand(seller, Typed { reference: &quoted.id, ..typed(october(20), 1230, None) });
        let credited = paid(seller, october(3), 2460, ANA);
        let invoice = by_hand(seller, typed(october(3), 2460, Some(ANA)));
        by_hand(seller, Typed { kind: HeldType::NC, parent: Some(&invoice.id), ..typed(october(9), 2460, None) });
        let refunded = paid(seller, october(4), 3690, RUI);
        by_hand(seller, typed(october(5), 3690, Some(RUI)));
        let refunds = [seller.shop.refund(&credited, 2460).id, seller.shop.refund(&refunded, 1230).id];
        let missing = paid(seller, october(15), 12300, RUI);
        let twice = paid(seller, october(21), 6150, ANA);
        by_hand(seller, typed(october(21), 6150, Some(ANA)));
        by_hand(seller, typed(october(22), 6150, Some(ANA)));
        let stray = by_hand(seller, typed(october(30), 99_900, None));
        Self { quoted, credited, refunded, missing, twice, stray, refunds }
    }

    #[track_caller]
    fn assert_found(&self, world: &World, seller: &Seller) {
        let company = world.company(seller);
        let history = latest(world, seller);
        assert!(history.is_finished(), "{history:?}");
        let report = world.read(|db| Report::of(db, &company, &history));
        let found: Vec<_> = report.payments.iter().map(|payment| (&payment.id, payment.verdict)).collect();
        let matched = [&self.quoted, &self.credited, &self.refunded].map(|sale| (&sale.id, Topic::Matched));
        let faults = [(&self.missing.id, Topic::Missing), (&self.twice.id, Topic::Duplicated)];
        assert_eq!(found, [&matched[..], &faults].concat());
        assert_eq!(report.documents_without_payment, [number(&self.stray)]);
        let at_stake: Vec<_> = report.summary.iter().map(|sum| (sum.topic, sum.vat_at_stake)).collect();
        for (topic, vat) in [(Topic::Missing, 2300), (Topic::Duplicated, -1150), (Topic::Uncredited, -230)] {
            assert!(at_stake.contains(&(topic, Cents(vat))), "{at_stake:?}");
        }
    }
}

fn latest(world: &World, seller: &Seller) -> History {
    let company = world.company(seller).id;
    world.read(|db| history::get(db, company)).unwrap()
}

/// It starts tomorrow, so that the sweeps find nothing.
fn newcomer(world: &World, provider: Provider, active: bool) -> Seller {
    world.seller("oficina", provider, json!({"start_date": "2027-03-11", "active": active}))
}

fn start(world: &World, seller: &Seller) {
    action::start(&world.app, ACTOR, &world.company(seller), PERIOD).unwrap();
}

/// Confirms with a double click, and returns the preview.
fn act(world: &World, browser: &Browser, topic: &str) -> String {
    let path = format!("{PAGE}/list?topic={topic}");
    let preview = browser.post(&path, &[("audit", "1"), ("do", "whole")]);
    assert_eq!(preview.status, 200, "{}", complaint(&preview.text()));
    let first = browser.confirm(&path, &preview);
    assert_eq!(browser.confirm(&path, &preview).header("location"), first.header("location"));
    world.settle();
    preview.text()
}

#[test]
fn it_finds_each_kind_of_fault_across_restarts_and_writes_nothing() {
    for provider in PROVIDERS {
        let mut world = World::new();
        let oficina = newcomer(&world, provider, false);
        let past = Past::of(&oficina);
        start(&world, &oficina);
        for _ in 0..5 {
            for _ in 0..3 {
                world.step().unwrap();
            }
            for text in [ANA.0, ANA.1, "inventada"] {
                assert!(!world.holds_in_the_clear(text));
            }
            world.restart();
        }
        world.settle();
        past.assert_found(&world, &oficina);
        assert!(oficina.books.faults().requests().iter().all(|(operation, _)| !operation.is_write()));
        assert!(world.sales(&oficina).is_empty());
    }
}

#[test]
fn after_an_outage_it_goes_on_from_where_it_gave_up() {
    let world = World::new();
    let oficina = newcomer(&world, Provider::InvoiceXpress, false);
    let past = Past::of(&oficina);
    oficina.books.faults().add(Fault::on(Operation::List, Effect::Status(503)).skip(6));
    start(&world, &oficina);
    world.run_for(HOUR);
    let browser = Browser::administrator(&world);
    assert!(browser.page(PAGE).contains("The audit has not finished"));

    oficina.books.faults().clear();
    browser.post(&format!("{PAGE}/resume"), &[]);
    assert!(browser.page(PAGE).contains("Documents so far: 8"));
    world.settle();
    past.assert_found(&world, &oficina);
}

#[test]
fn links_let_old_refunds_be_credited_and_a_missing_sale_is_issued_once() {
    for provider in PROVIDERS {
        let world = World::new();
        let oficina = newcomer(&world, provider, true);
        let past = Past::of(&oficina);
        let before = oficina.books.documents().len();
        let browser = Browser::administrator(&world);
        browser.upload(PAGE, &[("from", "01/10/2026"), ("to", "2026-11-30"), ("source", "provider")], &[]);
        world.settle();
        assert!(browser.get(&format!("{PAGE}/workbook")).body.starts_with(b"PK"));
        for topic in ["missing", "duplicated", "differs", "uncredited", "without_payment", "probable", "matched"] {
            browser.page(&format!("{PAGE}/list?topic={topic}"));
        }

        assert!(act(&world, &browser, "matched").contains("3 payments"));
        for sale in [&past.quoted, &past.credited, &past.refunded] {
            assert_eq!(world.state(&oficina, &sale.id), SaleStatus::Issued);
        }
        let credits = past.refunds.each_ref().map(|id| world.refund(&oficina, id).credit);
        assert_eq!(credits, [CreditState::Issued, CreditState::Proposed]);
        assert_eq!(oficina.books.documents().len(), before);

        assert!(act(&world, &browser, "missing").contains("Data da operação: 15/10/2026"));
        assert_eq!(oficina.document(&past.missing.id).total, 12300);
        assert_eq!(oficina.books.documents().len(), before + 1);
        let doubles = browser.post(&format!("{PAGE}/list?topic=duplicated"), &[("audit", "1"), ("do", "whole")]);
        assert!(browser.follow(doubles).contains("was not applied"));
    }
}

#[test]
fn an_old_result_neither_links_a_cancelled_document_nor_issues_what_was_invoiced_since() {
    let world = World::new();
    let oficina = newcomer(&world, Provider::InvoiceXpress, true);
    let past = Past::of(&oficina);
    start(&world, &oficina);
    world.settle();
    oficina.books.cancel_by_hand(&oficina.document(&past.quoted.id).id);
    by_hand(&oficina, typed(date(2027, 3, 10), 12300, Some(RUI)));

    let browser = Browser::administrator(&world);
    act(&world, &browser, "matched");
    assert!(browser.page(&format!("{PAGE}/list?topic=matched")).contains("Not linked: the document was cancelled"));
    act(&world, &browser, "missing");
    assert_eq!(world.state(&oficina, &past.missing.id), SaleStatus::Review);
}

#[test]
fn saft_files_serve_a_company_without_a_provider_and_must_cover_the_period() {
    let world = World::new();
    let changes = json!({"start_date": "2027-03-11", "active": false, "provider": Value::Null, "tax_id": "599999993"});
    let oficina = world.seller("oficina", Provider::InvoiceXpress, changes);
    let past = Past::of(&oficina);
    let first = SaftFile::new("599999993", october(1), october(31), oficina.books.documents()).zipped();
    let second = |tax_id| SaftFile::new(tax_id, date(2026, 11, 1), PERIOD.to, Vec::new()).bytes();
    let browser = Browser::administrator(&world);
    let upload = |files: &[(&str, &[u8])]| {
        browser.upload(PAGE, &[("from", "2026-10-01"), ("to", "2026-11-30"), ("source", "files")], files)
    };
    assert!(complaint(&upload(&[("10.zip", &first)]).text()).contains("No file covers 01/11/2026"));
    let refused = upload(&[("10.zip", &first), ("11.xml", &second("123456789"))]).text();
    assert!(complaint(&refused).contains("11.xml: "), "{}", complaint(&refused));

    assert_eq!(upload(&[("11.xml", &second("599999993")), ("10.zip", &first)]).status, 303);
    world.settle();
    let company = world.company(&oficina);
    let report = world.read(|db| Report::of(db, &company, &history::get(db, company.id)?.unwrap()));
    let verdict = |sale: &Sale| report.payments.iter().find(|payment| payment.id == sale.id).unwrap().verdict;
    let verdicts = [&past.credited, &past.missing, &past.twice].map(verdict);
    assert_eq!(verdicts, [Topic::Matched, Topic::Missing, Topic::Duplicated]);
    assert!(browser.page(&format!("{PAGE}/list?topic=matched")).contains("need the invoicing program"));
}

#[test]
fn what_faturista_issued_after_the_files_end_is_not_called_never_invoiced() {
    let world = World::new();
    let changes = json!({"start_date": "2026-10-01", "document": {"date": "issue"}});
    let seller = world.seller("oficina", Provider::InvoiceXpress, changes);
    let sale = world.sell(&seller, &spec(october(15), 12300, RUI));
    let refund = seller.shop.refund(&sale, 1230);
    world.catch_up(&seller);
    credits::approve(&world.app, ACTOR, world.refund(&seller, &refund.id).id, None, &Consent::default()).unwrap();
    world.settle();
    assert!(seller.books.documents().iter().all(|document| document.date > PERIOD.to));

    let file = SaftFile::new("599999993", PERIOD.from, PERIOD.to, Vec::new()).bytes();
    let fields = [("from", "2026-10-01"), ("to", "2026-11-30"), ("source", "files")];
    assert_eq!(Browser::administrator(&world).upload(PAGE, &fields, &[("saft.xml", &file)]).status, 303);
    world.settle();
    let report = world.read(|db| Report::of(db, &world.company(&seller), &latest(&world, &seller)));
    let payment = &report.payments[0];
    assert_eq!((payment.verdict, payment.refunded_without_credit), (Topic::Matched, Cents::ZERO));
    assert_eq!(payment.documents, ["FR WEB/1"]);
}

#[test]
fn a_period_that_is_backwards_or_too_long_is_refused() {
    let world = World::new();
    let company = world.company(&newcomer(&world, Provider::InvoiceXpress, false));
    let start = |from, to| action::start(&world.app, ACTOR, &company, Period { from, to });
    assert!(start(PERIOD.to, PERIOD.from).is_err());
    assert!(start(Date::MIN, Date::MAX).is_err());
    assert!(start(date(2025, 1, 1), date(2027, 1, 1)).is_err());
    start(date(2025, 1, 1), date(2026, 12, 31)).unwrap();
    assert!(start(PERIOD.from, PERIOD.to).is_err(), "another is under way");
}

#[test]
fn a_link_that_a_person_undid_is_not_made_again_and_its_document_is_nobodys() {
    let world = World::new();
    let oficina = newcomer(&world, Provider::InvoiceXpress, true);
    let sale = paid(&oficina, october(3), 2460, ANA);
    let invoice = number(&by_hand(&oficina, typed(october(3), 2460, Some(ANA))));
    start(&world, &oficina);
    world.settle();
    let browser = Browser::administrator(&world);
    assert!(act(&world, &browser, "matched").contains("Check before linking"));
    let company = world.company(&oficina).id;
    let owner = |day| world.read(|db| entries::sure_owner(db, company, &invoice, day));
    assert_eq!((owner(october(3)), owner(october(4))), (Some(sale.id.clone()), None));

    links::unlink(&world.app, ACTOR, world.sale(&oficina, &sale.id).id, None).unwrap();
    assert_eq!(owner(october(3)), None);
    act(&world, &browser, "matched");
    assert_eq!(world.state(&oficina, &sale.id), SaleStatus::Review);
    assert!(browser.page(&format!("{PAGE}/list?topic=matched")).contains("a person undid this link"));
}

#[test]
fn a_company_without_a_nif_is_not_given_another_clients_file() {
    let world = World::new();
    world.seller("escola", Provider::TocOnline, json!({"tax_id": "599999993"}));
    world.seller("oficina", Provider::InvoiceXpress, json!({"tax_id": Value::Null}));
    let file = SaftFile::new("599999993", PERIOD.from, date(2027, 3, 31), Vec::new()).bytes();
    let browser = Browser::administrator(&world);
    let fields = [("from", "2026-10-01"), ("to", "2026-11-30"), ("source", "files")];
    for path in [PAGE, "/companies/oficina/close/2027-03/saft"] {
        let refused = browser.upload(path, &fields, &[("escola.xml", &file)]).text();
        assert!(complaint(&refused).contains("which is another company"), "{}", complaint(&refused));
    }
}
