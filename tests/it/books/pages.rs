//! The books in the console and on the command line, and their files.

use std::fs;
use std::process::Command;

use faturista::app::Config;
use faturista::close::books::sheets::Topic;
use faturista::store::access::users::Role;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::priced;
use crate::browser::{Browser, complaint};
use crate::form::Form;
use crate::sweep::reconcile;
use crate::world::{Provider, World};

const MARCH: &str = "/companies/oficina/books/2027-03";

#[test]
fn every_page_opens_and_every_table_downloads() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    seller.shop.subscribe(&priced(3100));
    world.catch_up(&seller);
    for _ in 0..110 {
        seller.shop.product_fee(7);
    }
    reconcile(&world, &seller);
    let browser = Browser::signed_in(&world, "rui@example.com", Role::Reader, None);

    let statement = browser.page(MARCH);
    assert!(statement.contains("FR WEB/1") && statement.contains("Page 1 of 2") && !statement.contains("/settings\""));
    assert!(browser.page(&format!("{MARCH}?page=99")).contains("Page 2 of 2"));
    assert!(browser.page(&format!("{MARCH}/journal")).contains("27031000001"));
    assert!(browser.page(&format!("{MARCH}/fees")).contains("until an accountant chooses"));
    assert!(browser.page(&format!("{MARCH}/deferred")).contains("9.00\u{a0}€"));
    assert!(browser.page(&format!("{MARCH}/deferred?day=1.4.2027")).contains("8.00\u{a0}€"));
    let mistyped = browser.get(&format!("{MARCH}/deferred?day=31/02/2027")).text();
    assert!(complaint(&mistyped).contains("31/02/2027"));
    for missing in ["?currency=usd", "/csv?table=statement&currency=usd", "/csv?table=other"] {
        assert_eq!(browser.get(&format!("{MARCH}{missing}")).status, 404, "{missing}");
    }
    assert_eq!(browser.get("/companies/oficina/books/2026-12").status, 404);

    assert!(browser.get(&format!("{MARCH}/workbook")).text().starts_with("PK"));
    for topic in Topic::iter() {
        let csv = browser.page(&format!("{MARCH}/csv?table={topic}"));
        let widths: Vec<usize> = csv.lines().map(|line| line.split(';').count()).collect();
        assert!(!csv.contains('⟦') && widths.len() > 1 && widths.iter().all(|width| *width == widths[0]), "{csv}");
    }
    let csv = browser.page(&format!("{MARCH}/csv?table=statement"));
    assert!(
        csv.contains("10/03/2027;10/03/2027;Payment FR WEB/1 pi_") && csv.contains(";38,13;38,13;FR WEB/1;"),
        "{csv}"
    );
}

#[test]
fn the_accounts_are_edited_and_a_slip_loses_nothing() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.sell(&seller, &priced(1000));
    reconcile(&world, &seller);
    let browser = Browser::administrator(&world);
    let settings = format!("{MARCH}/settings");
    assert!(browser.page(&settings).contains("value=\"1291\""));

    let refused = browser.post(&settings, &[("stripe", "27801"), ("bank", "caixa geral")]).text();
    assert!(complaint(&refused).contains("such as 1291") && refused.contains("value=\"27801\""), "{refused}");
    let form = [("stripe", " 278 01"), ("bank", ""), ("payouts", "on"), ("detail", "day"), ("fee_vat", "totals_only")];
    assert!(browser.follow(browser.post(&settings, &form)).contains("Saved."));
    let journal = browser.page(&format!("{MARCH}/csv?table=journal"));
    let lines: Vec<&str> = journal.lines().skip(1).collect();
    assert_eq!(
        lines,
        [
            "27031000000;10/03/2027;;27801;The day's Stripe movements;0,00;0,43",
            "27031000000;10/03/2027;;6227;The day's Stripe movements;0,43;0,00",
        ]
    );
    assert!(browser.page(&format!("{MARCH}/journal")).contains("Left to other imports"));
    assert!(browser.page("/settings/audit").contains("Changed the settings of the books"));
}

#[test]
fn a_page_that_was_left_open_undoes_nothing_that_a_colleague_saved_meanwhile() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let browser = Browser::administrator(&world);
    let settings = format!("{MARCH}/settings");
    let left_open = Form::open(&browser, &settings, "receipts");
    let colleagues = json!({"receipts": false, "detail": "month", "accounts": {"stripe": "27801"}});
    world.apply(&seller, json!({"books": colleagues})).unwrap();

    let refused = left_open.with("bank", "1202").next(&browser, "receipts");
    assert_eq!(refused.send(&browser).status, 303);
    let books = json!(world.company(&seller).policy().books);
    assert_eq!((&books["receipts"], &books["detail"]), (&json!(false), &json!("month")));
    assert_eq!(books["accounts"], json!({"stripe": "27801", "bank": "1202"}));
}

#[test]
fn the_command_prints_and_exports_a_month() {
    let world = World::with("2025-03-10T10:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2025-03-01"}));
    seller.shop.subscribe(&priced(3100));
    world.catch_up(&seller);
    reconcile(&world, &seller);
    let folder = &world.location.data_dir;
    let statement = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.current_dir(folder).args([
            "statement",
            "--data-dir",
            ".",
            "--company",
            "Oficina",
            "--month",
            "03/2025",
        ]);
        let output = command.args(more).output().unwrap();
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
    };

    let printed = statement(&["--json", "--csv", "a.csv", "--xlsx", "a.xlsx", "--deferred-at", "1/4/2025"]);
    let found: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(found["accounts"][0]["rows"][1]["kind"], "fee");
    assert_eq!((&found["journal"][0]["account"], &found["journal"][0]["debit"]), (&json!("1291"), &json!(3813)));
    assert_eq!((&found["complete"], &found["deferred_revenue"]["total"]), (&json!(false), &json!(800)));
    assert!(fs::read_to_string(folder.join("a.csv")).unwrap().contains("10/03/2025;Pagamento FR WEB/1"));
    assert!(fs::read(folder.join("a.xlsx")).unwrap().starts_with(b"PK"));

    let overview = statement(&[]);
    assert!(overview.contains("STATEMENT EUR") && overview.contains("has not been read in full"), "{overview}");
    assert!(statement(&["--table", "Journal"]).contains("25031000001"));
    assert!(statement(&["--currency", "usd"]).contains("no money in USD"));
}
