//! The VAT returns: their figures, filing them, and their pages.

mod buyers;
mod figures;
mod filing;
mod pages;
mod year;

use faturista::actions::credits::{self, Consent};
use faturista::actions::returns as actions;
use faturista::app::ActionResult;
use faturista::close::returns::Returns;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::returns::ReturnKind;
use faturista::sandbox::{BuyerSpec, LineSpec, Sale, SaleSpec, TaxSpec};
use serde_json::{Value, json};

use crate::world::{ACTOR, Provider, Seller, World};

const GERMAN: &str = "DE111111125";

/// A quarterly filer of digital services, registered for OSS. `position` changes its entry in `vat`.
fn settings(seller: &Seller, position: Value) -> Value {
    let mut vat = json!({"from": "2027-01-01", "regime": "normal", "oss": true, "supplies": "digital"});
    for (key, value) in position.as_object().into_iter().flatten() {
        vat[key] = value.clone();
    }
    let mut taxes = seller.settings(Value::Null)["taxes"].as_array().unwrap().clone();
    taxes.extend([seller.rule("22", "PT-MA"), seller.rule("21", "ES"), seller.rule("20", "FR")]);
    json!({"tax_id": "599999993", "vat": [vat], "taxes": taxes, "default_exemption": "M07"})
}

fn filer_at(world: &World, provider: Provider, position: Value) -> Seller {
    let seller = Seller::new(world, "oficina", provider, world.stripe.shop("oficina"));
    let changes = settings(&seller, position);
    world.add(seller, changes)
}

fn filer(world: &World) -> Seller {
    filer_at(world, Provider::InvoiceXpress, Value::Null)
}

fn returns(world: &World, seller: &Seller, period: &str) -> Returns {
    actions::report(&world.app, &world.company(seller), period.parse().unwrap()).unwrap()
}

/// Such as `PT 3 10000`, leaving out the fields of 0.
fn fields(returns: &Returns) -> Vec<String> {
    let lines = returns.lines.vat_return.iter().filter(|line| !line.amount.is_zero());
    lines.map(|line| format!("{} {} {}", line.region, line.field, line.amount)).collect()
}

fn recapitulative(returns: &Returns) -> Vec<String> {
    let lines = returns.lines.recapitulative.iter();
    lines.map(|line| format!("{} {} {} {}", line.country, line.vat_number, line.kind, line.amount)).collect()
}

fn oss_corrections(returns: &Returns) -> Vec<String> {
    returns.lines.oss_corrections.iter().map(|line| format!("{} {} {}", line.country, line.period, line.tax)).collect()
}

/// Moves the clock to that morning, with no job running on the way.
fn jump(world: &World, day: &str) {
    world.clock.advance_to(morning(day));
}

fn morning(day: &str) -> jiff::Timestamp {
    format!("{day}T10:00:00Z").parse().unwrap()
}

#[track_caller]
fn sell(world: &World, seller: &Seller, spec: &SaleSpec) -> Sale {
    let sale = world.sell(seller, spec);
    assert_eq!(world.state(seller, &sale.id), SaleStatus::Issued, "{:?}", world.reasons(seller, &sale.id));
    sale
}

fn credit(world: &World, seller: &Seller, sale: &Sale, amount: i64) -> String {
    let refund = seller.shop.refund(sale, amount);
    world.process(seller, &refund.events);
    let consent = Consent { reason: "Reembolso".to_owned(), ..Consent::default() };
    credits::approve(&world.app, ACTOR, world.refund(seller, &refund.id).id, None, &consent).unwrap();
    world.settle();
    refund.id
}

fn file(world: &World, seller: &Seller, kind: ReturnKind, period: &str) -> ActionResult<()> {
    let consent = actions::Consent::default();
    actions::mark_filed(&world.app, ACTOR, &world.company(seller), kind, period.parse().unwrap(), &consent)
}

fn domestic(net: i64, rate: &str) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Licença", net).tax(TaxSpec::new(rate, "PT"))])
}

fn in_madeira(net: i64) -> SaleSpec {
    domestic(net, "22").buyer(BuyerSpec::new("Rita Exemplo").address("PT", "9000-018", "Funchal"))
}

fn exempt(net: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Consulta", net).untaxed()])
}

fn spaniard() -> BuyerSpec {
    BuyerSpec::new("Lucía Ejemplo").address("ES", "28001", "Madrid")
}

fn to_spain(net: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Curso", net).tax(TaxSpec::new("21", "ES"))]).buyer(spaniard())
}

/// `number` starts with its prefix.
fn to_business(number: &str, net: i64) -> SaleSpec {
    let (country, kind) = match &number[..2] {
        "EL" => ("GR", "eu_vat"),
        "GB" => ("GB", "gb_vat"),
        country => (country, "eu_vat"),
    };
    let buyer = BuyerSpec::new(&format!("Exemplo {country}")).address(country, "10115", "Cidade").tax_id(kind, number);
    SaleSpec::of([LineSpec::new("Licença", net).tax(TaxSpec::new("19", country).reason("reverse_charge"))]).buyer(buyer)
}
