use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{LineSpec, SaleSpec, TaxSpec};

use super::{assert_says, standard_rate, untaxed, with_names};
use crate::browser::unescape;
use crate::desk::Desk;
use crate::form::Form;
use crate::world::World;

#[test]
fn a_group_of_different_things_shows_them_and_applies_only_to_what_is_ticked() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sales = [desk.sell(&untaxed("Consulta", "Rita Exemplo")), desk.sell(&untaxed("Livro", "Tomé Modelo"))];
    let group = desk.group();
    let page = with_names(&desk.browser, &group);
    for part in ["Consulta", "Rita Exemplo", "Livro", "Tomé Modelo", "Portugal · final consumer", "none is selected"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert!(Form::of(&page, &group, "stated").values("item").is_empty());

    let all = Form::open(&desk.browser, &format!("{group}&tick=all"), "stated");
    let first = all.values("item")[0].to_owned();
    let form = all.with("item", &first).with("stated", &standard_rate(&seller)).with("do", "stated");
    form.next(&desk.browser, "confirmed").send(&desk.browser);
    world.settle();
    assert_eq!(sales.map(|sale| desk.state(&sale)), [SaleStatus::Issued, SaleStatus::Review]);
}

#[test]
fn a_fix_leads_to_the_next_item_under_the_same_filter() {
    let world = World::new();
    let other = world.invoicexpress("escola");
    world.sell(&other, &untaxed("Aula", "Rita Exemplo"));
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    desk.sell(&SaleSpec::of([LineSpec::new("Plano", 1000).tax(TaxSpec::new("21", "ES"))]));

    let home = desk.browser.page("/?company=oficina");
    assert!(!home.contains("No document has been issued"), "the explanation is on the item's page");
    let first = home.split(r#"href=""#).find(|link| link.contains("/queue?")).unwrap().split('"').next().unwrap();
    let exclude = |path: &str| {
        let form = Form::open(&desk.browser, path, "exclude").with("note", "Oferta").with("do", "exclude");
        form.send(&desk.browser).header("location").unwrap().to_owned()
    };
    let second = exclude(&unescape(first));
    assert!(second.starts_with("/companies/oficina/queue?topic=review") && second.contains("company=oficina"));
    assert_says(&desk.browser.page(&second), "good", &["was excluded"]);
    assert!(exclude(&second).starts_with("/?company=oficina&done="));
}

#[test]
fn events_are_named_in_words_and_filtered() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    world.deliver(&seller, &seller.shop.refund(&sale, 100).events);
    let rows = |query: &str| {
        let page = desk.browser.page(&format!("/events?{query}"));
        page.split_once("<tbody>").map_or_else(String::new, |(_, rows)| rows.to_owned())
    };
    assert!(rows("").contains("Invoice paid") && rows("").contains("Payment refunded"));
    assert_eq!(rows("kind=invoice.paid&company=oficina").matches("<tr>").count(), 1);
    assert!(
        rows("state=processing").contains("Payment refunded") && !rows("state=processing").contains("Invoice paid")
    );
    assert_eq!(rows("state=failed"), "");
    assert!(!desk.browser.page("/events").contains("Another event"), "each type that is used has a name");
}

#[test]
fn a_sale_of_which_stripe_took_nothing_is_not_offered_an_invoice_for_nothing() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = seller.shop.pay_out_of_band(&seller.shop.open_invoice(&SaleSpec::new()));
    world.process(&seller, &sale.events);
    for path in [desk.group(), desk.url(&sale)] {
        let page = desk.browser.page(&path);
        assert!(page.contains(r#"value="total""#) && !page.contains(r#"value="paid""#), "{path}");
    }
}

#[test]
fn the_sales_that_were_left_unticked_say_that_their_rule_now_exists() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let spanish = SaleSpec::of([LineSpec::new("Curso", 1000).tax(TaxSpec::new("21", "ES"))]);
    desk.sell(&spanish);
    let second = desk.sell(&spanish);
    assert!(!desk.browser.page(&desk.group()).contains("The settings now cover"));
    let all = Form::open(&desk.browser, &format!("{}&tick=all", desk.group()), "rule");
    let first = all.values("item")[0].to_owned();
    let rule = format!("tax:{}", seller.books.tax_id("21", "ES"));
    let form = all.with("item", &first).with("rule", &rule).with("do", "rule");
    form.next(&desk.browser, "confirmed").send(&desk.browser);
    world.settle();
    for path in [desk.group(), desk.url(&second)] {
        assert!(desk.browser.page(&path).contains("The settings now cover"), "{path}");
    }
    desk.fix(&desk.group(), &[("do", "retry")]);
    assert_eq!(desk.state(&second), SaleStatus::Issued);
}
