//! What every provider promises behind the trait: one suite, run against every adapter.

mod access;
mod buyers;
mod failures;
mod moloni;
mod names;
mod odd_replies;
pub mod rig;
mod settings;
mod strictness;
mod unsent;

use std::sync::Arc;

use faturista::fiscal::DocumentKind::{FR, FT, NC, RC};
use faturista::fiscal::{Cents, Document, DocumentState, PaymentMethod, Plan, PlanLine, agreement};
use faturista::net::Cause;
use faturista::provider::{Addressee, Deletion, RateLimiter};
use faturista::sandbox::{Effect, Fault, HeldState, HeldType, Operation, Quirks, RepeatedUid};
use jiff::ToSpan;
use rig::{NIF, Rig, TODAY, answer, cause, every_rig, rita};
use serde_json::json;

fn ids(documents: &[Document]) -> Vec<&str> {
    documents.iter().map(|document| document.id.as_str()).collect()
}

#[test]
fn the_catalog_has_current_taxes_and_a_series_for_each_type() {
    for rig in every_rig() {
        rig.books.add_series("NOVA", false);
        let catalog = rig.provider.catalog().unwrap();
        assert_eq!(catalog.account, rig.catalog.account);
        assert_eq!(catalog.tax(&rig.books.tax_id("22", "PT-MA")).unwrap().region.as_deref(), Some("PT-MA"));
        assert!(!catalog.taxes.iter().any(|tax| tax.rate == 21.into() && tax.region.as_deref() == Some("PT")));
        for kind in [FT, FR, RC, NC] {
            assert!(catalog.usable_series("WEB", kind).is_some() && catalog.usable_series("NOVA", kind).is_none());
        }
        assert_eq!(rig.calls_made_by(|| rig.provider.probe().unwrap()), 1);
    }
}

#[test]
fn greece_is_a_country_code_like_any_other() {
    let row = json!({"id": "5", "attributes": {"tax_country_region": "EL", "tax_percentage": "24", "tax_code": "NOR"}});
    let rig = Rig::toconline(Quirks::default());
    rig.books.faults().add(Fault::any(answer(200, json!({"data": [row]}))).containing("/taxes"));
    assert_eq!(rig.provider.catalog().unwrap().taxes[0].region.as_deref(), Some("GR"));
}

#[test]
fn an_invoicexpress_line_whose_tax_has_no_rate_is_still_read() {
    let rig = Rig::invoicexpress(Quirks::default());
    let item =
        |tax: &str| json!({"quantity": "1.0", "subtotal": 10, "tax_amount": 1.3, "total": 11.3, "tax": {"id": tax}});
    let items = [item(&rig.books.tax_id("13", "PT")), item("999")];
    let draft =
        json!({"id": 1, "type": "Invoice", "status": "draft", "date": "10/03/2027", "total": 22.6, "items": items});
    rig.once(Operation::Read, answer(200, json!({ "invoice": draft })));
    let lines = rig.provider.read(FT, "1").unwrap().unwrap().lines;
    assert_eq!([lines[0].rate, lines[1].rate], [13.into(); 2]);
}

#[test]
fn a_draft_agrees_with_its_plan_and_so_does_the_issued_document() {
    for rig in every_rig() {
        let three = PlanLine { quantity: 3, tax: Cents(561), ..rig.line(Cents(2997), "23", "PT") };
        let lines = vec![
            three,
            rig.line(Cents(999), "20", "FR"),
            rig.line(Cents(1220), "22", "PT-MA"),
            rig.line(Cents(500), "0", "PT"),
        ];
        let plan = Plan { lines, notes: "Data da operação: 09/03/2027.".into(), ..rig.plan(FR) };
        let draft = rig.draft("in_1", &plan);
        assert_eq!(
            (draft.state, &draft.number, agreement::differs(&plan, &draft)),
            (DocumentState::Draft, &None, None)
        );
        assert_eq!(draft.buyer_tax_id.as_deref(), Some(NIF));

        let issued = rig.provider.finalise(&draft).unwrap();
        for document in [&issued, &rig.provider.read(FR, &draft.id).unwrap().unwrap()] {
            assert_eq!((document.state, document.number.as_deref()), (DocumentState::Final, Some("FR WEB/1")));
            assert_eq!((document.series.as_deref(), document.exemption.as_deref()), (Some("WEB"), Some("M07")));
            assert_eq!((agreement::differs(&plan, document), document.buyer_tax_id.as_deref()), (None, Some(NIF)));
        }
        let held = rig.held(&issued);
        assert_eq!((held.total, held.reference.as_str(), held.notes), (5716, "in_1", plan.notes));
        assert_eq!(held.lines[0].quantity, 3.into());
        assert_eq!(cause(rig.provider.finalise(&draft)), Cause::Refused);
    }
}

#[test]
fn a_returning_buyer_costs_four_calls_in_invoicexpress_and_six_in_the_others() {
    let rigs = [Rig::invoicexpress, Rig::toconline, Rig::moloni].map(|open| open(Quirks::default()));
    for (mut rig, budget) in rigs.into_iter().zip([4, 6, 6]) {
        rig.issue("in_1", &rig.plan(FR));
        rig.reopen();
        // As every job does before it issues.
        rig.provider.catalog().unwrap();
        let calls = rig.calls_made_by(|| {
            assert!(rig.find("in_2", false).unwrap().is_empty());
            assert_eq!(rig.issue("in_2", &rig.plan(FR)).lines.len(), 1);
        });
        assert_eq!(calls, budget);
    }
}

#[test]
fn find_gives_exactly_the_documents_of_a_reference_in_any_state() {
    for rig in every_rig() {
        let (issued, cancelled) = (rig.issue("in_1", &rig.plan(FR)), rig.issue("in_2", &rig.plan(FT)));
        let draft = rig.draft("in_3", &rig.plan(FR));
        rig.books.cancel_by_hand(&cancelled.id);
        rig.books.issue_by_hand(HeldType::NC, TODAY, "in_1", 100, Some(&issued.id));
        // They push the first ones off the first page of a scan.
        for n in 0..120 {
            rig.books.issue_by_hand(HeldType::FR, TODAY, &format!("in_1{n}"), 123, None);
        }
        rig.books.issue_by_hand(HeldType::FR, TODAY, "", 123, None);
        rig.let_the_search_catch_up();
        for thorough in [false, true] {
            let found = rig.find("in_1", thorough).unwrap();
            assert_eq!((ids(&found), found[0].buyer_tax_id.as_deref()), (vec![&*issued.id], Some(NIF)));
            assert_eq!(rig.find("in_2", thorough).unwrap()[0].state, DocumentState::Cancelled);
            let drafts = if rig.quirks.search_misses_drafts { vec![] } else { vec![&*draft.id] };
            assert_eq!(ids(&rig.find("in_3", thorough).unwrap()), drafts);
            assert!(rig.find("in_4", thorough).unwrap().is_empty() && rig.find("", thorough).unwrap().is_empty());
        }
    }
}

#[test]
fn toconline_scans_when_its_filters_cannot_be_trusted() {
    let rig = Rig::toconline(Quirks::default());
    for _ in 0..250 {
        rig.books.issue_by_hand(HeldType::FR, TODAY - 1.day(), "", 123, None);
    }
    let issued = rig.issue("in_1", &rig.plan(FR));
    rig.books.faults().add(Fault::on(Operation::Search, answer(200, json!({"data": []}))));
    assert!(rig.find("in_1", false).unwrap().is_empty());
    assert_eq!(ids(&rig.find("in_1", true).unwrap()), [&issued.id]);

    rig.books.faults().add(Fault::any(answer(400, json!({"errors": [{"code": "JA102"}]}))).containing("::date"));
    let calls = rig.calls_made_by(|| assert_eq!(ids(&rig.find("in_1", true).unwrap()), [&issued.id]));
    assert_eq!(calls, 5, "the filter, the range, one page, a trial of the filter, the lines");
    assert_eq!(ids(&rig.provider.list(TODAY, TODAY, 1).unwrap().documents), [&issued.id]);
}

#[test]
fn toconline_stops_scanning_once_its_filter_has_found_a_final_document() {
    let mut rig = Rig::toconline(Quirks::default());
    let calls = |rig: &Rig| rig.calls_made_by(|| assert!(rig.find("in_2", true).unwrap().is_empty()));
    let draft = rig.draft("in_1", &rig.plan(FR));
    assert_eq!([calls(&rig), calls(&rig)], [2, 2], "a draft proves nothing");
    rig.provider.finalise(&draft).unwrap();
    assert_eq!(calls(&rig), 3);
    rig.reopen();
    assert_eq!(calls(&rig), 1);
}

#[test]
fn a_repeated_key_gives_the_same_draft_another_or_no_answer() {
    for rig in every_rig() {
        let plan = rig.plan(FR);
        let first = rig.draft("in_1", &plan);
        let again = || rig.draft_for("in_1", &plan, Addressee::Buyer(&rita()));
        if rig.quirks.repeated_uid == RepeatedUid::Conflicts {
            assert_eq!(cause(again()), Cause::NoAnswer);
            continue;
        }
        assert_eq!(agreement::differs(&plan, &again().unwrap()), None);
        rig.books.delete_by_hand(&first.id);
        assert_ne!(again().unwrap().id, first.id, "a deleted draft never comes back");
        assert!(rig.books.documents().iter().all(|held| held.state == HeldState::Draft));
    }
}

#[test]
fn a_number_is_found_however_it_was_typed() {
    for rig in every_rig() {
        let issued = rig.issue("in_1", &rig.plan(FR));
        rig.let_the_search_catch_up();
        for typed in ["FR WEB/1", " fr web / 1 ", "FRWEB/001", "WEB/1", "1/WEB", "FR 1/web"] {
            let found = rig.provider.find_by_number(typed).unwrap().expect(typed);
            assert_eq!((found.id, found.lines.len()), (issued.id.clone(), 1));
        }
        for typed in ["FR WEB/2", "FT WEB/1", "FR NENHUMA/1", "", "'; --"] {
            assert!(rig.provider.find_by_number(typed).unwrap().is_none(), "{typed}");
        }
        rig.issue("in_2", &rig.plan(FT));
        rig.let_the_search_catch_up();
        assert!(rig.provider.find_by_number("WEB/1").unwrap_err().detail.contains("needs its type"));
    }
}

#[test]
fn the_list_pages_through_the_days_asked_for() {
    for rig in every_rig() {
        let by_hand = |day| rig.books.issue_by_hand(HeldType::FT, day, "", 123, None).id;
        by_hand(TODAY - 3.days());
        let mut wanted: Vec<String> = (0..130).map(|n| by_hand(TODAY - (2 - n / 65).days())).collect();
        wanted.push(rig.books.issue_by_hand(HeldType::NC, TODAY - 1.day(), "", 100, Some(&wanted[0])).id);
        rig.books.issue_by_hand(HeldType::RC, TODAY - 1.day(), "", 123, Some(&wanted[1]));
        by_hand(TODAY);
        rig.let_the_search_catch_up();
        let mut listed = Vec::new();
        for number in 1.. {
            let page = rig.provider.list(TODAY - 2.days(), TODAY - 1.day(), number).unwrap();
            listed.extend(page.documents.into_iter().map(|document| document.id));
            if !page.more {
                break;
            }
        }
        listed.sort();
        assert_eq!(listed, wanted);
    }
}

#[test]
fn deleting_a_draft_tells_what_became_of_it() {
    for rig in every_rig() {
        let (ours, theirs) = (rig.draft("in_1", &rig.plan(FR)), rig.draft("in_2", &rig.plan(FR)));
        rig.once(Operation::Delete, answer(200, json!({})));
        assert_eq!(cause(rig.provider.delete_draft(FR, &ours.id)), Cause::NoAnswer, "it is still there");
        for _ in 0..2 {
            assert!(matches!(rig.provider.delete_draft(FR, &ours.id), Ok(Deletion::Gone)));
        }
        assert!(rig.provider.read(FR, &ours.id).unwrap().is_none());
        assert!(rig.provider.read(FR, "../taxes").unwrap().is_none());

        rig.books.finalise_by_hand(&theirs.id);
        let Ok(Deletion::Issued(issued)) = rig.provider.delete_draft(FR, &theirs.id) else { panic!("it was issued") };
        assert_eq!((issued.lines.len(), rig.held(&issued).state), (1, HeldState::Final));
    }
}

#[test]
fn a_receipt_is_issued_in_its_series_and_found_after_a_lost_reply() {
    for rig in every_rig() {
        let invoice = rig.issue("in_1", &rig.plan(FT));
        assert!(rig.provider.receipts(&invoice).unwrap().is_empty());
        let first = rig.pay(&invoice, PaymentMethod::Multibanco).unwrap();
        let (number, mechanism) = if rig.is_moloni() { ("RE WEB/1", "Multibanco") } else { ("RC WEB/1", "MB") };
        assert_eq!((first.kind, first.number.as_deref(), first.total), (RC, Some(number), Cents(1500)));
        assert_eq!(rig.held(&first).mechanism.as_deref(), Some(mechanism));

        rig.books.cancel_by_hand(&first.id);
        rig.once(Operation::Receipt, Effect::LoseReply);
        assert_eq!(cause(rig.pay(&invoice, PaymentMethod::Other)), Cause::NoAnswer);
        // Moloni shows an invoice's receipts only through its search.
        if rig.is_moloni() {
            rig.let_the_search_catch_up();
        }
        let receipts = rig.provider.receipts(&invoice).unwrap();
        let seen: Vec<_> = receipts.iter().map(|receipt| (receipt.state, receipt.total, &*receipt.reference)).collect();
        assert_eq!(
            seen,
            [(DocumentState::Cancelled, Cents(1500), "pi_1"), (DocumentState::Final, Cents(1500), "pi_1")]
        );
    }
}

#[test]
fn every_payment_method_has_a_mechanism_and_none_is_cash() {
    use PaymentMethod::*;
    let methods = [CreditCard, DebitCard, Multibanco, MbWay, DirectDebit, Transfer, Other];
    let rigs = [Rig::invoicexpress(Quirks::default()), Rig::toconline(Quirks::default())];
    let sent = rigs.each_ref().map(|rig| {
        let receipt = |method| rig.pay(&rig.issue(&format!("in_{method}"), &rig.plan(FT)), method).unwrap();
        methods.map(|method| rig.held(&receipt(method)).mechanism.unwrap()).join(" ")
    });
    assert_eq!(sent, ["CC CD MB MB TB TB OU", "CC DC MB MB DDA TR TR"]);

    let [narrow, _] = rigs;
    narrow.once(Operation::Receipt, answer(422, json!(["payment_mechanism", "is invalid"])));
    let receipt = narrow.pay(&narrow.issue("in_1", &narrow.plan(FT)), DebitCard).unwrap();
    assert_eq!(narrow.held(&receipt).mechanism.as_deref(), Some("CC"));
}

#[test]
fn a_credit_note_names_its_invoice_and_its_buyer() {
    for rig in every_rig() {
        let (invoice, other) = (rig.issue("in_1", &rig.plan(FR)), rig.issue("in_2", &rig.plan(FR)));
        let invoice = rig.provider.read(FR, &invoice.id).unwrap().unwrap();
        let plan = Plan { lines: vec![rig.line(Cents(500), "23", "PT")], ..rig.plan(NC) };
        let draft = rig.draft_for("re_1", &plan, Addressee::BuyerOf(&invoice)).unwrap();
        assert_eq!((agreement::differs(&plan, &draft), &draft.parent_number), (None, &invoice.number));
        rig.books.issue_by_hand(HeldType::NC, TODAY, "", 100, Some(&other.id));
        rig.let_the_search_catch_up();
        assert!(rig.provider.credit_notes(&invoice).unwrap().is_empty(), "a draft is not one yet");

        let note = rig.provider.finalise(&draft).unwrap();
        let held = rig.held(&note);
        assert_eq!((held.parent, held.total, held.buyer.tax_id.as_deref()), (Some(invoice.id.clone()), 500, Some(NIF)));
        let notes = rig.provider.credit_notes(&invoice).unwrap();
        assert_eq!((ids(&notes), notes[0].lines.len(), &notes[0].parent_number), (vec![&*note.id], 1, &invoice.number));
    }
}

#[test]
fn the_document_is_mailed_to_one_address_and_its_pdf_fetched_without_credentials() {
    for rig in every_rig() {
        let finalised = rig.provider.finalise_and_email(&rig.draft("in_1", &rig.plan(FT)), "rita@example.com").unwrap();
        let invoice = finalised.document;
        assert_eq!(finalised.was_emailed, rig.provider.capabilities().emails_on_finalising);
        assert_eq!(rig.provider.email(&invoice, "rita@example.com").is_err(), finalised.was_emailed);
        let sent: Vec<_> = rig.books.emails().into_iter().map(|email| (email.document, email.to)).collect();
        assert_eq!(sent, [(invoice.id.clone(), "rita@example.com".to_owned())]);
        for document in [rig.pay(&invoice, PaymentMethod::CreditCard).unwrap(), invoice] {
            let pdf = (0..2).find_map(|_| rig.provider.pdf(document.kind, &document.id).unwrap());
            assert!(pdf.unwrap().starts_with(b"%PDF"));
            let (_, download) = rig.books.faults().requests().pop().unwrap();
            assert!(["api_key", "access_token"].iter().all(|name| download.param(name).is_none()));
            assert!(download.header("authorization").is_none());
        }
    }
}

#[test]
fn a_long_draft_pauses_at_the_rate_limit_and_goes_on_where_it_stopped() {
    let mut rig = Rig::toconline(Quirks::default());
    rig.deps.rate_limiter = Arc::new(RateLimiter::new(2.0, rig.deps.clock.clone()));
    rig.reopen();
    let plan = Plan { lines: (1..=5).map(|n| rig.line(Cents(100 * n), "23", "PT")).collect(), ..rig.plan(FR) };
    let mut draft = rig.create("in_1", &plan, Addressee::Buyer(&rita())).unwrap();
    for lines_so_far in 1..5 {
        let Cause::Throttled(Some(wait)) = cause(rig.provider.complete_draft(draft.clone(), &plan)) else { panic!() };
        rig.deps.clock.advance(wait);
        draft = rig.provider.read(FR, &draft.id).unwrap().unwrap();
        assert_eq!(draft.lines.len(), lines_so_far);
    }
    assert_eq!(agreement::differs(&plan, &rig.provider.complete_draft(draft, &plan).unwrap()), None);
}

#[test]
fn a_provider_that_computes_otherwise_shows_it_on_the_draft() {
    let skewed = Quirks { price_skew: 100, ..Quirks::default() };
    let rebuilt = Quirks { rebuilds_gross: true, ..Quirks::default() };
    for rig in [
        Rig::invoicexpress(skewed.clone()),
        Rig::moloni(skewed.clone()),
        Rig::toconline(skewed),
        Rig::toconline(rebuilt),
    ] {
        assert_eq!(
            agreement::differs(&rig.plan(FR), &rig.draft("in_1", &rig.plan(FR))),
            Some(agreement::Mismatch::Total)
        );
    }
}
