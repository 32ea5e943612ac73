//! The returns in the console and on the command line, and their files.

use std::fs;
use std::process::Command;

use faturista::app::Config;
use faturista::close::returns::tables::{ReturnTable, Topic};
use faturista::words::Language;
use strum::IntoEnumIterator;

use super::*;
use crate::browser::{Browser, complaint};

const QUARTER: &str = "/companies/oficina/returns/2027-Q1";

fn figure_links(page: &str) -> Vec<String> {
    let starts = page.split("href=\"").filter_map(|rest| rest.split('"').next());
    starts.filter(|link| link.contains("?figure=")).map(str::to_owned).collect()
}

#[test]
fn every_figure_opens_to_its_documents_and_no_address_holds_a_tax_id() {
    let world = World::new();
    let seller = filer(&world);
    credit(&world, &seller, &sell(&world, &seller, &domestic(10000, "23")), 1230);
    for spec in [to_business(GERMAN, 50040), to_business("GB123456789", 700), to_spain(10000), in_madeira(2000)] {
        sell(&world, &seller, &spec);
    }
    let browser = Browser::administrator(&world);
    let mut links = Vec::new();
    for kind in ReturnKind::iter() {
        links.extend(figure_links(&browser.page(&format!("{QUARTER}?kind={kind}"))));
    }
    assert_eq!(links.len(), 10, "{links:?}");
    for link in &links {
        assert!(!link.contains("111111125") && browser.page(link).contains("/companies/oficina/sales/in_"), "{link}");
        assert!(browser.page(&link.replace("/table?", "/csv?")).contains(" WEB/"));
    }
    let quarter = returns(&world, &seller, "2027-Q1");
    for topic in Topic::iter() {
        browser.page(&format!("{QUARTER}/table?table={topic}&page=9"));
        assert!(!browser.page(&format!("{QUARTER}/csv?table={topic}")).contains('⟦'));
        let table = ReturnTable::of(&quarter, topic, Language::Pt).table;
        assert!(table.rows.iter().all(|row| row.values.len() == table.columns.len()), "{topic}");
    }
    assert!(browser.page(&format!("{QUARTER}/csv?table=recapitulative")).contains("DE;111111125;5;500,40;500,00"));
    assert!(browser.get(&format!("{QUARTER}/workbook")).text().starts_with("PK"));

    let other = world.invoicexpress("atelier");
    assert_eq!(browser.get(&links[0].replace("oficina", &other.slug)).status, 404);
    for wrong in ["2026-Q4", "2027-Q2", "soon", "2027-Q1?kind=irs", "2027-Q1/table?figure=x"] {
        assert_eq!(browser.get(&format!("/companies/oficina/returns/{wrong}")).status, 404, "{wrong}");
    }

    let month = browser.page("/companies/oficina/close/2027-03");
    assert!(month.contains("Portuguese VAT") && month.contains("25.10"), "{month}");
    let vat = browser.page("/companies/oficina/close/2027-03/vat");
    assert!(vat.contains(GERMAN) && vat.contains("Outside the EU") && vat.contains("/returns/2027-Q1"), "{vat}");
}

#[test]
fn a_person_files_only_what_they_saw_and_a_double_click_files_once() {
    let world = World::new();
    let seller = filer(&world);
    sell(&world, &seller, &domestic(10000, "23"));
    world.sell(&seller, &domestic(500, "19"));
    jump(&world, "2027-04-07");
    let browser = Browser::administrator(&world);
    assert!(browser.page("/returns").contains("Sales unresolved"));
    assert!(browser.page(QUARTER).contains("1 sale of the period is pending"));

    let form = format!("{QUARTER}/file?kind=periodic");
    assert!(complaint(&browser.confirm(&form, &browser.get(&form)).text()).contains("unresolved sales"));
    let seen = || returns(&world, &seller, "2027-Q1").fingerprint(ReturnKind::Periodic);
    let send = |seen: &str| browser.post(&form, &[("seen", seen), ("incomplete", "on")]);
    let stale = seen();
    sell(&world, &seller, &domestic(1000, "23").paid_at(morning("2027-03-20")));
    assert_eq!(send(&stale).status / 100, 4);
    assert!(browser.follow(send(&seen())).contains("Marked as filed by ana@example.com"));
    assert!(complaint(&send(&seen()).text()).contains("already marked"));
    assert!(browser.page("/settings/audit").contains("Marked a periodic return as filed"));

    sell(&world, &seller, &domestic(1000, "23").paid_at(morning("2027-03-21")));
    assert!(browser.page("/returns").contains("Correction to make"));
    let page = browser.get(QUARTER);
    assert!(page.text().contains("Field 4: VAT at the standard rate (Mainland)"));
    let withdraw = format!("{QUARTER}/withdraw?kind=periodic");
    let other_tab = browser.get(QUARTER);
    assert!(browser.follow(browser.confirm(&withdraw, &page)).contains("The mark was withdrawn"));
    assert_eq!(browser.confirm(&withdraw, &other_tab).status / 100, 4);
}

#[test]
fn the_pairing_saves_only_what_was_changed() {
    let world = World::new();
    let seller = filer(&world);
    let (browser, page) = (Browser::administrator(&world), "/companies/oficina/return-fields");
    assert!(browser.page(page).contains("Unconfirmed"));
    browser.follow(browser.post(page, &[("M44", "9")]));
    browser.follow(browser.post(page, &[("M44", ""), ("was_M44", ""), ("OSS", "none")]));
    assert!(complaint(&browser.post(page, &[("M02", "3")]).text()).contains("Use 7, 8, 9 or none"));
    assert_eq!(json!(world.company(&seller).policy().return_fields), json!({"M44": "9", "OSS": "none"}));
    browser.follow(browser.post(page, &[("M44", ""), ("was_M44", "9")]));
    assert_eq!(json!(world.company(&seller).policy().return_fields), json!({"OSS": "none"}));
}

#[test]
fn the_command_reports_exports_and_marks_a_return() {
    let world = World::with("2025-03-10T10:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2025-01-01"}));
    sell(&world, &seller, &domestic(1000, "23"));
    let folder = &world.location.data_dir;
    let run = |period: &str, more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.current_dir(folder).args(["returns", "--data-dir", ".", "--company", "oficina", "--period", period]);
        let output = command.args(more).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let found: Value =
        serde_json::from_str(&run("1t 2025", &["--json", "--csv", "a.csv", "--xlsx", "a.xlsx"])).unwrap();
    assert_eq!((&found["period"], &found["complete"]), (&json!("2025-Q1"), &json!(true)));
    assert_eq!((&found["vat_return"][1]["field"], &found["vat_return"][1]["amount"]), (&json!("4"), &json!(230)));
    assert!(fs::read_to_string(folder.join("a.csv")).unwrap().contains("Rosto;4;Imposto à taxa normal;2,30;"));
    let mut workbook = zip::ZipArchive::new(fs::File::open(folder.join("a.xlsx")).unwrap()).unwrap();
    let summary = std::io::read_to_string(workbook.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap();
    let (_, last_warning) = summary.rsplit_once("<row ").unwrap();
    assert!(last_warning.contains("customHeight"), "a wrapped row needs its height: {last_warning}");

    let unwritten = run("2025-Q1", &["--mark-filed", "periodic", "--csv", "missing/a.csv"]);
    assert!(unwritten.contains("mark was changed") && unwritten.contains("missing/a.csv"), "{unwritten}");
    run("2025-Q1", &["--withdraw", "periodic"]);
    assert!(run("2025-Q1", &["--mark-filed", "periodic"]).contains("Filed. Due by 20/05/2025."));
    assert!(run("2025-Q1", &["--withdraw", "periodic"]).contains("Past its deadline"));
    assert!(run("2024-Q4", &[]).contains("Choose a period from 2025-01"));
    assert!(run("2025-Q7", &[]).contains("neither a month nor a quarter"));
}
