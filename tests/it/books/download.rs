//! The one download for the whole firm.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use faturista::store::access::users::Role;
use serde_json::json;

use super::{jump, priced};
use crate::browser::Browser;
use crate::sweep::reconcile;
use crate::world::{Provider, World};

fn unzip(browser: &Browser, period: &str) -> BTreeMap<String, String> {
    let answer = browser.get(&format!("/close/download?period={period}"));
    assert_eq!(answer.status, 200);
    let mut archive = zip::ZipArchive::new(Cursor::new(answer.body)).unwrap();
    let mut files = BTreeMap::new();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        let name = file.enclosed_name().unwrap().display().to_string();
        files.insert(name, String::from_utf8_lossy(&bytes).into_owned());
    }
    files
}

#[test]
fn it_has_the_returns_and_the_books_of_the_companies_that_the_user_sees() {
    let world = World::new();
    let monthly =
        json!({"start_date": "2027-02-01", "vat": [{"from": "2027-01-01", "regime": "normal", "period": "monthly"}]});
    let oficina = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-03-01"}));
    let atelier = world.seller("atelier", Provider::TocOnline, monthly);
    world.sell(&oficina, &priced(1000));
    jump(&world, "2027-04-02T10:00:00Z");
    reconcile(&world, &oficina);
    reconcile(&world, &atelier);

    let browser = Browser::administrator(&world);
    assert!(browser.page("/close").contains("/close/download?period=2027-Q1"));
    let files = unzip(&browser, "1T+2027");
    let of_oficina: Vec<&str> = files.keys().filter_map(|name| name.strip_prefix("oficina/oficina-2027-")).collect();
    let expected =
        ["03-31-deferred-revenue.csv", "03-accounts.csv", "03-fees.csv", "03-journal.csv", "03-statement-eur.csv"];
    assert_eq!(of_oficina, [&expected[..], &["Q1-iva.xlsx"]].concat());
    let workbooks: Vec<_> = files.keys().filter(|name| name.starts_with("atelier") && name.ends_with("xlsx")).collect();
    assert_eq!(workbooks, ["atelier/atelier-2027-02-iva.xlsx", "atelier/atelier-2027-03-iva.xlsx"]);
    let journal = browser.page("/companies/oficina/books/2027-03/csv?table=journal");
    assert_eq!(files["oficina/oficina-2027-03-journal.csv"], journal);
    let index = &files["companies-2027-Q1.csv"];
    assert!(index.contains("oficina Exemplo, Lda;;March 2027;Balanced;;EUR;0,00;11,87;\r\n"), "{index}");

    let limited = Browser::signed_in(&world, "rui@example.com", Role::Reader, Some(vec![world.company(&oficina).id]));
    let files = unzip(&limited, "2027-03");
    assert_eq!(files.len(), 7);
    assert!(files.iter().all(|(name, text)| !name.contains("atelier") && !text.contains("atelier")));
    assert_eq!(browser.get("/close/download?period=soon").status / 100, 4);
}
