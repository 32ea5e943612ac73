//! Our documents against the month's SAF-T.

use std::io::Cursor;

use faturista::actions::credits::{self, Consent};
use faturista::actions::saft::{self, Compared};
use faturista::actions::{close, findings as explaining, links};
use faturista::app::ActionResult;
use faturista::close::Report;
use faturista::fiscal::Cents;
use faturista::fiscal::calendar::Month;
use faturista::sandbox::{
    BuyerSpec, Effect, Fault, HeldDocument, HeldState, HeldType, LineSpec, Operation, SaftFile, SaleSpec, TaxSpec,
    account_nif,
};
use faturista::store::firm::erasure;
use faturista::store::review::findings::{self, FindingKind};
use jiff::civil::date;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::NIF;
use crate::sweep::reconcile;
use crate::world::{ACTOR, Provider, Seller, World, refusal};

pub const BUYER: &str = "Maria Inventada";
pub const BUYER_NIF: &str = "123456789";

fn month() -> Month {
    "2027-03".parse().unwrap()
}

/// FR WEB/1 has a NIF and is credited in part by NC WEB/1. FR WEB/2 has two rates, and FR WEB/3 no buyer.
pub fn trading(provider: Provider) -> (World, Seller) {
    let world = World::new();
    let seller = world.seller("oficina", provider, json!({"tax_id": account_nif("oficina")}));
    let buyer = BuyerSpec::new(BUYER).address("PT", "1000-001", "Lisboa").tax_id("eu_vat", &format!("PT{BUYER_NIF}"));
    let first = world.sell(&seller, &SaleSpec::of([LineSpec::new("Licença", 10_000)]).buyer(buyer));
    let book = LineSpec::new("Manual", 2_000).tax(TaxSpec::new("6", "PT"));
    world.sell(&seller, &SaleSpec::of([LineSpec::new("Plano", 3_000), book]));
    world.sell(&seller, &SaleSpec::of([LineSpec::new("Aula", 1_000)]).buyer(BuyerSpec::anonymous()));
    let refund = seller.shop.refund(&first, 6_150);
    world.process(&seller, &refund.events);
    let consent = Consent { reason: "Reembolso".to_owned(), ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(&seller, &refund.id).id, None, &consent).unwrap();
    world.settle();
    (world, seller)
}

pub fn export(seller: &Seller) -> SaftFile {
    SaftFile::new(&account_nif(&seller.slug), month().first_day(), month().last_day(), seller.books.documents())
}

fn numbered<'a>(file: &'a mut SaftFile, number: &str) -> &'a mut HeldDocument {
    file.documents.iter_mut().find(|held| held.number.as_deref() == Some(number)).unwrap()
}

pub fn without(mut file: SaftFile, number: &str) -> SaftFile {
    file.documents.retain(|held| held.number.as_deref() != Some(number));
    file
}

fn check_bytes(world: &World, seller: &Seller, bytes: &[u8]) -> ActionResult<Compared> {
    saft::check_month(&world.app, ACTOR, &world.company(seller), month(), Some("marco.xml"), Cursor::new(bytes))
}

fn check(world: &World, seller: &Seller, file: &SaftFile) -> Vec<String> {
    let found = check_bytes(world, seller, &file.bytes()).unwrap().differences;
    let each = found.iter().map(|it| match &it.disagreement {
        Some(disagreement) => format!("{} {}", it.number, disagreement.aspect),
        None => format!("{} {}", it.number, it.kind),
    });
    each.collect()
}

fn report(world: &World, seller: &Seller) -> Report {
    close::report(&world.app, &world.company(seller), month()).unwrap()
}

fn end_the_month(world: &World, seller: &Seller) {
    world.clock.advance_to("2027-04-02T10:00:00Z".parse().unwrap());
    reconcile(world, seller);
}

#[test]
fn a_month_that_agrees_ties_its_vat_to_the_whole_file() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline] {
        let (world, seller) = trading(provider);
        let mut file = export(&seller);
        file.to = date(2027, 12, 31);
        for (number, day, total) in [("FT LOJA/1", 3, 1_230), ("FT LOJA/7", 4, 2_460), ("NC LOJA/1", 5, 123)] {
            file.documents.push(SaftFile::document(number, date(2027, 3, day), total, "Balcão"));
        }
        file.documents.push(SaftFile::document("FR WEB/9", date(2027, 4, 1), 999, "Outro mês"));

        let Compared { differences, tie_out, .. } = check_bytes(&world, &seller, &file.zipped()).unwrap();
        assert!(differences.is_empty(), "{differences:?}");
        assert_eq!((tie_out.found, tie_out.buyers_unchecked), (4, 0));
        assert_eq!(tie_out.own_vat, report(&world, &seller).figures.vat);
        let others: Vec<_> = tie_out.other_series.iter().map(|it| (it.name.as_str(), it.count, it.tax.0)).collect();
        assert_eq!(others, [("FT LOJA", 2, 690), ("NC LOJA", 1, -23)]);
        assert_eq!(tie_out.other_vat[0].net, Cents(2_900));
        assert!(!world.holds_in_the_clear(BUYER) && !world.holds_in_the_clear(BUYER_NIF));
    }
}

#[test]
fn each_change_to_a_document_is_found() {
    type Change = fn(&mut HeldDocument);
    let (world, seller) = trading(Provider::InvoiceXpress);
    let changes: [(&str, &str, Change); 9] = [
        ("FR WEB/1", "cancelled_in_file", |held| held.state = HeldState::Cancelled),
        ("FR WEB/1", "date", |held| held.date = date(2027, 3, 31)),
        ("FR WEB/1", "total", |held| held.total += 1),
        ("FR WEB/1", "tax", |held| held.tax -= 1),
        ("FR WEB/1", "rates", |held| held.lines[0].region = "IE".into()),
        ("FR WEB/2", "rates", |held| (held.lines[0].gross, held.lines[1].gross) = (2_460, 3_180)),
        ("FR WEB/1", "buyer", |held| held.buyer.tax_id = None),
        ("FR WEB/3", "buyer", |held| held.buyer.tax_id = Some(BUYER_NIF.into())),
        ("NC WEB/1", "buyer", |held| held.buyer.tax_id = Some(NIF.into())),
    ];
    for (number, aspect, change) in changes {
        let mut file = export(&seller);
        change(numbered(&mut file, number));
        assert_eq!(check(&world, &seller, &file), [format!("{number} {aspect}")]);
        assert_eq!(world.finding_kinds(&seller), [FindingKind::SaftDiffers], "only the latest check's");
    }
    let mut file = export(&seller);
    numbered(&mut file, "FR WEB/2").number = Some("1R web/00002".into());
    assert_eq!(check(&world, &seller, &file), [""; 0], "a program's own code, and zeros");
}

#[test]
fn missing_documents_strangers_gaps_and_repeats_unbalance_the_month_until_a_better_file() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    end_the_month(&world, &seller);
    assert!(report(&world, &seller).status.balanced);
    let mut file = without(export(&seller), "FR WEB/2");
    let repeated = numbered(&mut file, "FR WEB/1").clone();
    let mut cancelled = SaftFile::document("FR WEB/8", date(2027, 3, 21), 500, "Anulada");
    cancelled.state = HeldState::Cancelled;
    file.documents.extend([repeated, SaftFile::document("FR WEB/7", date(2027, 3, 20), 500, "À mão"), cancelled]);
    assert_eq!(
        check(&world, &seller, &file),
        [
            "FR WEB/2 missing_from_saft",
            "FR WEB/4–6 number_gap",
            "FR WEB/1 number_repeated",
            "FR WEB/7 unknown_document"
        ]
    );
    assert_eq!(report(&world, &seller).status.differences.len(), 4);

    let company = world.company(&seller).id;
    let stranger = world.read(|db| findings::of_kind(db, company, FindingKind::UnknownDocument)).remove(0);
    explaining::explain(&world.app, ACTOR, stranger.id, "Venda ao balcão").unwrap();
    check(&world, &seller, &file);
    let status = report(&world, &seller).status;
    assert_eq!((status.differences.len(), status.explained.len()), (3, 1), "the explanation outlives a check");

    check(&world, &seller, &export(&seller));
    let status = report(&world, &seller).status;
    assert!(status.balanced && status.explained.is_empty());
}

#[test]
fn a_stranger_is_told_once_and_is_gone_once_linked() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let stuck = world.sell(&seller, &SaleSpec::of([LineSpec::new("Sem imposto", 1_230).untaxed()]));
    seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", 1_230, None);
    assert_eq!(check(&world, &seller, &export(&seller)), ["FR WEB/4 unknown_document"]);
    assert_eq!(world.finding_kinds(&seller), [FindingKind::UnknownDocument]);

    world.run_for(crate::world::HOUR);
    let sale = world.sale(&seller, &stuck.id);
    let found = links::read(&world.app, &world.company(&seller), &sale, "FR WEB/4").unwrap();
    links::link(&world.app, ACTOR, sale.id, None, found, false).unwrap();
    world.settle();
    assert_eq!(world.finding_kinds(&seller), []);
    assert!(report(&world, &seller).saft.unwrap().is_outdated);

    seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", 777, None);
    end_the_month(&world, &seller);
    let compared = check_bytes(&world, &seller, &export(&seller).bytes()).unwrap();
    assert_eq!((compared.differences.len(), compared.tie_out.buyers_unchecked), (1, 1));
    assert_eq!(world.finding_kinds(&seller), [FindingKind::DocumentWithoutPayment]);
}

#[test]
fn a_flood_of_differences_is_capped_and_wrong_control_totals_are_a_finding() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let mut file = export(&seller);
    file.documents.extend((4..154).map(|it| SaftFile::document(&format!("FR WEB/{it}"), file.to, 100, "À mão")));
    let text = super::changed(&file.text(), "Entries>154<", "Entries>153<");
    assert_eq!(check_bytes(&world, &seller, text.as_bytes()).unwrap().differences.len(), 150);
    let kinds = world.finding_kinds(&seller);
    assert_eq!(kinds.len(), 102);
    assert!(kinds.contains(&FindingKind::SaftMoreDifferences) && kinds.contains(&FindingKind::SaftControlTotals));
    check(&world, &seller, &export(&seller));
    assert_eq!(world.finding_kinds(&seller), []);
}

#[test]
fn a_wrong_file_is_refused_and_leaves_the_last_check() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    end_the_month(&world, &seller);
    check(&world, &seller, &without(export(&seller), "NC WEB/1"));
    let refused = |file: SaftFile| refusal(check_bytes(&world, &seller, &file.bytes()));
    assert_eq!(refused(SaftFile { tax_id: NIF.into(), ..export(&seller) }), "saft_other_company");
    assert_eq!(refused(SaftFile { from: date(2027, 3, 2), ..export(&seller) }), "saft_other_period");
    assert_eq!(refused(SaftFile { to: date(2027, 3, 30), ..export(&seller) }), "saft_other_period");
    let whole = export(&seller).bytes();
    assert_eq!(refusal(check_bytes(&world, &seller, &whole[..whole.len() - 20])), "saft_truncated");
    assert_eq!(world.finding_kinds(&seller), [FindingKind::MissingFromSaft]);
}

#[test]
fn the_sign_off_names_only_a_file_checked_against_the_whole_month_as_it_is() {
    let (world, seller) = trading(Provider::TocOnline);
    let signed_file = || {
        close::sign_off(&world.app, ACTOR, &world.company(&seller), month(), None, "Nota").unwrap();
        let file = report(&world, &seller).status.sign_off.unwrap().saft;
        close::reopen(&world.app, ACTOR, &world.company(&seller), month()).unwrap();
        file
    };
    check(&world, &seller, &export(&seller));
    end_the_month(&world, &seller);
    assert_eq!(signed_file(), None, "checked before the month's end");

    check(&world, &seller, &export(&seller));
    let file = signed_file().unwrap();
    assert_eq!(file.sha256, hex::encode(Sha256::digest(export(&seller).bytes())));
    assert_eq!((file.name.as_deref(), file.checked_by.as_str()), (Some("marco.xml"), ACTOR));
    assert_eq!(report(&world, &seller).earlier_sign_offs[0].signed.saft, Some(file));

    assert!(seller.books.cancel_by_hand(&numbered(&mut export(&seller), "FR WEB/3").id));
    reconcile(&world, &seller);
    assert_eq!(signed_file(), None, "a document has changed since");
}

#[test]
fn buyers_whose_hashes_were_erased_are_not_called_different() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let company = world.company(&seller).id;
    world.app.store.write(|db| erasure::forget(db, company)).unwrap();
    let compared = check_bytes(&world, &seller, &export(&seller).bytes()).unwrap();
    assert!(compared.differences.is_empty() && compared.tie_out.buyers_unchecked >= 2);
}

#[test]
fn the_file_is_fetched_where_the_provider_offers_it() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let fetch = |month| saft::fetch_month(&world.app, ACTOR, &world.company(&seller), month);
    assert_eq!(refusal(fetch(month().plus(-1))), "saft_declined");
    seller.books.faults().add(Fault::on(Operation::Saft, Effect::LoseReply).times(1));
    assert!(fetch(month()).is_err() && report(&world, &seller).saft.is_none());
    assert_eq!(fetch(month()).unwrap().tie_out.found, 4);
    assert_eq!(report(&world, &seller).saft.unwrap().check.file.name, None);
    // Nobody chose this file, so it is the account or the company's NIF that is wrong.
    world.apply(&seller, json!({"tax_id": NIF})).unwrap();
    assert_eq!(refusal(fetch(month())), "provider_nif_differs");

    let other = world.toconline("atelier");
    assert_eq!(refusal(saft::fetch_month(&world.app, ACTOR, &world.company(&other), month())), "saft_not_offered");
}
