//! From Stripe's delivery to one sale: signatures, statuses, repeats and order.

use faturista::sandbox::SaleSpec;
use faturista::store::sales::SaleState;
use serde_json::json;

use crate::world::on_every_side;

#[test]
fn promise_1_an_acknowledged_event_survives_a_crash() {
    on_every_side(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, &sale.events);
        world.restart();
        world.settle();
        assert_eq!(world.sale(seller, &sale.id).state, SaleState::Issued);
        assert_eq!(seller.document(&sale.id).total, 1230);
    });
}
