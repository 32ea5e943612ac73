//! The month's SAF-T tab, and sending a file to the console.

use std::io::{Read, Write};
use std::net::TcpStream;

use faturista::sandbox::SaftFile;
use faturista::store::access::users::Role;

use super::month::{BUYER, export, trading, without};
use crate::browser::{Browser, complaint};
use crate::world::Provider;

const TAB: &str = "/companies/oficina/close/2027-03/saft";
const UNCHECKED: &str = "Not checked against a SAF-T";

#[test]
fn an_uploaded_file_is_checked_shown_and_named_by_the_sign_off() {
    let (world, seller) = trading(Provider::TocOnline);
    world.clock.advance_to("2027-04-02T10:00:00Z".parse().unwrap());
    let browser = Browser::administrator(&world);
    let page = browser.page(TAB);
    assert!(page.contains(UNCHECKED) && !page.contains("Fetch it"));
    assert!(browser.page("/companies/oficina/close/2027-03/sign").contains("the sign-off will name none"));

    let page = browser.follow(browser.upload(TAB, &[], &[("a.xml", &without(export(&seller), "FR WEB/2").bytes())]));
    assert!(page.contains("1 difference from the SAF-T") && page.contains("FR WEB/2, of 58.10 €, is not in the SAF-T"));

    // Large enough to be written in several batches.
    let mut file = export(&seller);
    file.documents.extend((1..=400).map(|it| SaftFile::document(&format!("FT LOJA/{it}"), file.to, 123, "Balcão")));
    let page = browser.follow(browser.upload(TAB, &[], &[("<b>março</b>.xml", &file.bytes())]));
    assert!(page.contains("The SAF-T agrees") && page.contains("FT LOJA") && page.contains("400.00"));
    assert!(page.contains("março") && !page.contains("<b>março"));
    assert!(!page.contains(BUYER) && !world.holds_in_the_clear(BUYER));

    crate::sweep::reconcile(&world, &seller);
    let sign = "/companies/oficina/close/2027-03/sign";
    let overview = browser.follow(browser.confirm(sign, &browser.get(sign)));
    assert!(overview.contains("Checked against the SAF-T") && overview.contains("março"));
}

#[test]
fn the_button_fetches_the_file() {
    let (world, _) = trading(Provider::InvoiceXpress);
    let browser = Browser::administrator(&world);
    let page = browser.follow(browser.post(&format!("{TAB}/fetch"), &[]));
    assert!(page.contains("Exported by the invoicing program") && page.contains("before the month ended"));
}

#[test]
fn a_wrong_upload_is_refused_on_the_page() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let browser = Browser::administrator(&world);
    let file = export(&seller).zipped();
    let refused = |files: &[(&str, &[u8])]| complaint(&browser.upload(TAB, &[], files).text()).to_owned();
    assert!(refused(&[("", b"")]).contains("Choose a file"));
    assert!(refused(&[("vazio.xml", b"")]).contains("The file is empty"));
    assert!(refused(&[("fatura.pdf", b"%PDF-1.4")]).contains("This is not a SAF-T"));
    assert!(refused(&[("a.zip", &file), ("b.zip", &file)]).contains("one file"));
    assert!(browser.page(TAB).contains(UNCHECKED));
}

#[test]
fn an_upload_passes_the_same_gate_as_any_form() {
    let (world, seller) = trading(Provider::InvoiceXpress);
    let other = world.invoicexpress("atelier");
    let files: &[(&str, &[u8])] = &[("saft.zip", &export(&seller).zipped())];
    let administrator = Browser::administrator(&world);
    let reader = Browser::signed_in(&world, "leitor@example.com", Role::Reader, None);
    let limited = Browser::signed_in(&world, "rui@example.com", Role::Accountant, Some(vec![world.company(&other).id]));

    assert!(Browser::anonymous(&world).upload(TAB, &[], files).header("location").unwrap().starts_with("/login?"));
    assert_eq!(administrator.upload_without_token(TAB, &[], files).status, 403);
    assert_eq!(administrator.upload_without_token(TAB, &[("csrf", &reader.csrf_token())], files).status, 403);
    assert_eq!(reader.upload(TAB, &[], files).status, 403);
    assert_eq!(limited.upload(TAB, &[], files).status, 404);
    assert!(reader.page(TAB).contains(UNCHECKED));
}

#[test]
fn an_upload_past_the_limit_is_refused_before_it_is_sent() {
    let (world, _) = trading(Provider::InvoiceXpress);
    let browser = Browser::administrator(&world);
    let (token, cookies) = (browser.csrf_token(), browser.cookies());
    let part = "--limite\r\nContent-Disposition: form-data; name=";
    let start = format!(
        "POST {TAB} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\nContent-Length: 2000000000\r\n\
         Content-Type: multipart/form-data; boundary=limite\r\n\r\n\
         {part}\"csrf\"\r\n\r\n{token}\r\n{part}\"file\"; filename=\"ano.xml\"\r\n\r\n<?xml"
    );
    let mut stream = TcpStream::connect(world.url("").trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(crate::world::MINUTE)).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    let mut answer = Vec::new();
    let mut chunk = [0; 4096];
    while !crate::world::holds(&answer, b"</html>") {
        let count = stream.read(&mut chunk).unwrap();
        assert!(count > 0, "the page is cut short");
        answer.extend(&chunk[..count]);
    }
    assert!(complaint(&String::from_utf8_lossy(&answer)).contains("over the limit of 1 GB"));
}
