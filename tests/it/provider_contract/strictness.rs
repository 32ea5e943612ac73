//! Where TOConline is stricter than it looks.

use faturista::fiscal::DocumentKind::{FR, FT};
use faturista::fiscal::agreement::{self, Mismatch};
use faturista::fiscal::{Cents, PaymentMethod, Plan};
use faturista::sandbox::{Operation, Quirks};
use serde_json::json;

use super::rig::{Rig, TODAY};

#[test]
fn a_space_in_a_filter_reaches_toconline_as_a_space() {
    let rig = Rig::toconline(Quirks::default());
    let issued = rig.issue("in_1", &rig.plan(FR));
    assert_eq!(rig.provider.find_by_number("FR WEB/1").unwrap().unwrap().id, issued.id);
    // A refused range of dates would cost a second call.
    assert_eq!(rig.calls_made_by(|| assert_eq!(rig.provider.list(TODAY, TODAY, 1).unwrap().documents.len(), 1)), 1);
}

#[test]
fn a_receipt_has_the_fields_of_the_known_examples() {
    let rig = Rig::toconline(Quirks::default());
    let invoice = rig.issue("in_1", &rig.plan(FT));
    assert_eq!(rig.pay(&invoice, PaymentMethod::CreditCard).unwrap().series.as_deref(), Some("WEB"));
    let (operation, request) = rig.books.faults().requests().pop().unwrap();
    let sent = request.json();
    assert_eq!(operation, Operation::Receipt);
    assert_eq!([&sent["gross_total"], &sent["net_total"]], [&json!(15.0), &json!(12.2)]);
}

#[test]
fn a_drafts_series_is_the_one_that_its_id_names() {
    let rig = Rig::toconline(Quirks { series_prefix_ignored: true, ..Quirks::default() });
    let plan = rig.plan(FR);
    assert_eq!(agreement::differs(&plan, &rig.draft("in_1", &plan)), Some(Mismatch::Series));
}

#[test]
fn lines_are_compared_in_the_order_in_which_they_were_added() {
    let rig = Rig::toconline(Quirks { lines_reversed: true, ..Quirks::default() });
    let lines = vec![rig.line(Cents(1230), "23", "PT"), rig.line(Cents(1060), "6", "PT")];
    let plan = Plan { lines, ..rig.plan(FR) };
    assert_eq!(agreement::differs(&plan, &rig.draft("in_1", &plan)), None);
}

#[test]
fn a_sale_with_greek_vat_names_toconlines_own_region() {
    let rig = Rig::toconline(Quirks::default());
    let plan = Plan { lines: vec![rig.line(Cents(1240), "24", "GR")], ..rig.plan(FR) };
    assert_eq!(agreement::differs(&plan, &rig.draft("in_1", &plan)), None);
}
