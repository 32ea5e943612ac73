//! Only the provider saying "cancelled" means cancelled, and what is cancelled shows.

use faturista::close::Report;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Cents, DocumentKind, DocumentState, ReasonCode};
use faturista::sandbox::{Effect, Fault, HeldType, Operation, Sale, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use super::refuse;
use crate::browser::complaint;
use crate::desk::Desk;
use crate::sweep::reconcile;
use crate::world::{DAY, HOUR, on_both_providers};

fn states(desk: &Desk, sale: &Sale) -> Vec<(DocumentKind, DocumentState)> {
    let documents = desk.world.report(desk.seller, &sale.id).documents;
    documents.iter().map(|document| (document.kind, document.state)).collect()
}

fn vat_of_march(desk: &Desk) -> Cents {
    let company = desk.world.company(desk.seller);
    let report = desk.world.read(|db| Report::of(db, &company, "2027-03".parse().unwrap()));
    report.figures.vat.iter().map(|band| band.tax).sum()
}

#[test]
fn an_invoice_that_is_not_found_for_a_while_keeps_its_vat_and_gets_its_receipt() {
    on_both_providers(json!({"document": {"type": "FT", "receipt": true}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let books = seller.books.clone();
        let hide = move || books.faults().add(Fault::on(Operation::Read, Effect::Status(404)).times(2));
        seller.once(Operation::Finalise, Effect::after(hide));
        let sale = desk.sell(&SaleSpec::new());
        world.run_for(HOUR * 2);
        let both_final = [(DocumentKind::FT, DocumentState::Final), (DocumentKind::RC, DocumentState::Final)];
        assert_eq!(states(&desk, &sale), both_final);
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
        assert_eq!(vat_of_march(&desk), Cents(230));
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn promise_2_an_invoice_that_is_never_found_is_not_issued_again() {
    on_both_providers(json!({"document": {"type": "FT", "receipt": true}}), |world, seller| {
        let desk = Desk::new(world, seller);
        refuse(seller, Operation::Receipt);
        let sale = desk.sell(&SaleSpec::new());
        seller.books.faults().clear();
        seller.books.faults().add(Fault::on(Operation::Read, Effect::Status(404)));
        desk.send(&desk.url(&sale), &[("do", "confirm"), ("confirmed", "1")]);
        world.run_for(HOUR * 2);
        let refused = desk.send(&desk.url(&sale), &[("do", "exclude"), ("note", "Não aparece")]);
        assert_ne!(complaint(&refused.text()), "");
        desk.send(&desk.url(&sale), &[("do", "retry"), ("confirmed", "1")]);
        world.run_for(HOUR * 2);
        assert_eq!(states(&desk, &sale)[0], (DocumentKind::FT, DocumentState::Final));
        assert_eq!(desk.issued(HeldType::FT).len(), 1);
        assert_eq!(vat_of_march(&desk), Cents(230));
    });
}

#[test]
fn a_later_reading_heals_an_invoice_that_was_shown_as_cancelled() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        let as_issued = seller.books.save();
        assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
        reconcile(world, seller);
        assert_eq!(vat_of_march(&desk), Cents::ZERO);

        seller.books.load(&as_issued);
        reconcile(world, seller);
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
        assert_eq!(states(&desk, &sale), [(DocumentKind::FR, DocumentState::Final)]);
        assert_eq!(vat_of_march(&desk), Cents(230));
    });
}

#[test]
fn a_sale_whose_only_invoice_is_cancelled_waits_with_its_deadline() {
    on_both_providers(json!({}), |world, seller| {
        let sale = world.sell(seller, &SaleSpec::new());
        assert!(seller.books.cancel_by_hand(&seller.document(&sale.id).id));
        world.run_for(DAY);
        reconcile(world, seller);
        let desk = Desk::new(world, seller);
        desk.assert_waits_for(&sale, ReasonCode::InvoiceCancelled);
        assert!(desk.browser.page(&desk.url(&sale)).contains("Late · limit"));
        for page in ["/", &desk.group(), &desk.url(&sale)] {
            assert!(!desk.browser.page(page).contains("No document has been issued"), "{page}");
        }

        let refused = desk.send(&desk.url(&sale), &[("do", "retry"), ("confirmed", "1")]);
        assert_ne!(complaint(&refused.text()), "");
        desk.fix(&format!("{}/replace", desk.url(&sale)), &[("do", "replace")]);
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
        assert_eq!(desk.issued(HeldType::FR).len(), 1);
    });
}

#[test]
fn a_replacement_shows_the_old_receipt_as_cancelled() {
    on_both_providers(json!({"document": {"type": "FT", "receipt": true}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        assert!(seller.books.cancel_by_hand(&desk.issued(HeldType::RC)[0].id));
        assert!(seller.books.cancel_by_hand(&desk.issued(HeldType::FT)[0].id));
        desk.fix(&format!("{}/replace", desk.url(&sale)), &[("do", "replace"), ("tax_id", "599999993")]);
        let expected = [
            (DocumentKind::FT, DocumentState::Cancelled),
            (DocumentKind::RC, DocumentState::Cancelled),
            (DocumentKind::FT, DocumentState::Final),
            (DocumentKind::RC, DocumentState::Final),
        ];
        assert_eq!(states(&desk, &sale), expected);
        reconcile(world, seller);
        assert_eq!(world.finding_kinds(seller), []);
    });
}

#[test]
fn the_comparison_notices_a_cancelled_receipt() {
    on_both_providers(json!({"document": {"type": "FT", "receipt": true}}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new());
        assert!(seller.books.cancel_by_hand(&desk.issued(HeldType::RC)[0].id));
        reconcile(world, seller);
        assert_eq!(states(&desk, &sale)[1], (DocumentKind::RC, DocumentState::Cancelled));
        assert_eq!(world.finding_kinds(seller), [FindingKind::ReceiptCancelled]);
        assert!(desk.issued(HeldType::RC).is_empty(), "no other receipt is made unasked");
        desk.browser.page(&desk.group());
    });
}
