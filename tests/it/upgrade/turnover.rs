//! The totals for the VAT thresholds start from what the released format had issued.

use faturista::fiscal::turnover::YearTotals;
use faturista::fiscal::{Cents, DocumentKind};
use faturista::job_kind::JobKind;
use faturista::sandbox::{BuyerSpec, SaleSpec};
use faturista::store::billing::turnover;
use faturista::store::review::findings::FindingKind;
use rusqlite::Connection;

use super::release::{Upgraded, with_the_folder};
use crate::world::World;

#[test]
fn each_sale_counts_its_standing_documents_and_the_company_is_asked_for_its_profile() {
    let upgraded = Upgraded::start(&with_the_folder());
    let world = &upgraded.world;
    let seller = upgraded.seller("oficina");
    let company = world.company(seller);
    let mut whole = Cents::ZERO;
    for sale in world.sales(seller) {
        let mut net = Cents::ZERO;
        for row in world.documents(seller, &sale.stripe_id).iter().filter(|row| row.stands()) {
            match row.kind {
                DocumentKind::RC => {}
                DocumentKind::NC => net -= row.total - row.tax,
                _ => net += row.total - row.tax,
            }
        }
        let counted = YearTotals::of(company.policy(), &world.read(|db| turnover::of_sale(db, sale.id)));
        assert_eq!(counted.domestic() + counted.other, net, "{}", sale.stripe_id);
        whole += counted.domestic();
    }
    let scope = faturista::work::thresholds::scope(&company);
    let years = world.read(|db| turnover::years(db, &scope, company.today().year(), None));
    assert!(whole.is_positive());
    assert_eq!(years.previous.domestic() + years.current.domestic(), whole);
    assert!(world.finding_kinds(seller).contains(&FindingKind::VatProfileMissing));

    assert!(!world.read(|db| turnover::unclassified(db, company.id, 1)).is_empty());
    world.settle();
    assert!(world.read(|db| turnover::unclassified(db, company.id, 1)).is_empty());
}

#[test]
fn an_earlier_sale_to_a_consumer_in_the_eu_is_recognised_from_stripe() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let buyer = BuyerSpec::new("Jean Exemple").address("FR", "75001", "Paris");
    let sale = world.sell(&seller, &SaleSpec::new().buyer(buyer));
    let as_upgraded = "DELETE FROM eu_consumer_sales;
        DELETE FROM turnover_entries WHERE measure = 'eu_consumers';
        DELETE FROM turnover_months WHERE measure = 'eu_consumers';
        INSERT INTO unclassified_sales SELECT company_id, id FROM sales";
    world.while_stopped(|location| {
        Connection::open(location.data_dir.join("faturista.db")).unwrap().execute_batch(as_upgraded).unwrap()
    });
    let company = world.company(&seller);
    world.app.store.write(|db| JobKind::ClassifySales.wake(db, company.id, "", db.now)).unwrap();
    world.settle();
    let id = world.sale(&seller, &sale.id).id;
    assert_eq!(YearTotals::of(company.policy(), &world.read(|db| turnover::of_sale(db, id))).distance, Cents(1000));
}
