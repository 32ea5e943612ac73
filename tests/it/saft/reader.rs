//! What the reader makes of a file, however it was written or saved.

use std::fs::{self, File};

use faturista::fiscal::{Cents, VatBand};
use faturista::saft::{self, Status};
use faturista::sandbox::zip_of;
use jiff::civil::date;
use regex_lite::Regex;
use serde_json::{Value, json};

use super::{NIF, changed, march, march_text, read};
use crate::process::Program;
use crate::world::{refusal, temporary_folder};

fn nets(bands: &[VatBand]) -> Vec<String> {
    let each =
        bands.iter().map(|it| format!("{} {} {} {}", it.rate, it.exemption.as_deref().unwrap_or("-"), it.net, it.tax));
    each.collect()
}

#[test]
fn each_document_comes_with_its_figures_buyer_and_texts() {
    let (summary, invoices) = read(&march().bytes()).unwrap();
    let [first, mixed, cancelled, note] = &invoices[..] else { panic!("{invoices:?}") };
    assert_eq!((&*first.number, &*first.kind, first.date), ("FT A/1", "FT", date(2027, 3, 1)));
    assert_eq!([first.net, first.tax, first.gross], [10_000, 2_300, 12_300].map(Cents));
    let buyer = first.buyer.as_ref().unwrap();
    assert_eq!((&*buyer.tax_id, &*buyer.name), ("123456789", "Conceição & Filhos «Exemplo» 見本"));
    assert_eq!(first.texts, ["Venda", "Formação & apoio, pi_3Exemplo"]);
    assert_eq!(nets(&mixed.vat), ["23 - 2000 460", "0 M07 500 0"]);
    assert_eq!(cancelled.status, Status::Cancelled);
    assert!(note.is_credit());
    assert_eq!(note.references, ["FT A/1"]);
    assert_eq!(nets(&note.vat), ["23 - 1000 230"]);

    assert!(summary.control_totals_agree);
    assert_eq!(nets(&summary.vat), ["23 - 11000 2530", "0 M07 500 0"]);
}

#[test]
fn the_same_file_saved_in_other_ways_reads_the_same() {
    let wanted = read(&march().bytes()).unwrap();
    let text = march_text();
    let prefixed = Regex::new(r"<(/?)([A-Z])").unwrap().replace_all(&text, "<${1}ns:$2").replace("xmlns=", "xmlns:ns=");
    let utf16: Vec<u8> = format!("\u{feff}{}", march().text()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let after_declaration = text.split_once('\n').unwrap().1;
    let mac_zip = zip_of(&[("leia-me.txt", b"?"), ("SAFT.XML", text.as_bytes()), ("__MACOSX/._SAFT.XML", b"?")]);
    let variants: [(&str, Vec<u8>); 14] = [
        ("UTF-8", text.clone().into()),
        ("a BOM against the declaration", format!("\u{feff}{}", march().text()).into()),
        ("UTF-16", utf16),
        ("no declaration", after_declaration.into()),
        ("a blank line first", [b"\r\n", &march().bytes()[..]].concat()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("one line", text.replace('\n', "").into()),
        ("prefixes", prefixed.into()),
        ("comments", text.replace(">\n", "><!-- <Invoice> -->\n").into()),
        ("CDATA and spaces", changed(&text, ">FT A/1<", ">\n <![CDATA[FT A/1]]> <").into()),
        ("unknown elements", text.replace("<Line>", "<Line a=\">\"><Novo><Tax>1</Tax></Novo><Vazio/>").into()),
        ("other spellings", text.replace(">23<", ">23.000000<").replace("-01</Inv", "-01+00:00</Inv").into()),
        ("a zip", march().zipped()),
        ("a zip made on a Mac", mac_zip),
    ];
    for (what, bytes) in variants {
        assert_eq!(read(&bytes), Ok(wanted.clone()), "{what}");
    }
    let mislabelled = read(march().text().as_bytes()).unwrap();
    assert_eq!(mislabelled.0, wanted.0, "UTF-8 that is declared as Windows-1252");
}

#[test]
fn an_extract_without_customers_has_the_same_figures() {
    let masters = Regex::new(r"(?s)<MasterFiles>.*</MasterFiles>").unwrap();
    let (summary, invoices) = read(masters.replace(&march_text(), "<MasterFiles/>").as_bytes()).unwrap();
    assert_eq!(summary, read(&march().bytes()).unwrap().0);
    assert!(invoices.iter().all(|invoice| invoice.buyer.is_none()));
}

#[test]
fn a_wrong_control_total_is_reported_and_one_rounded_to_the_cent_is_not() {
    let text = march_text();
    let agrees = |element: &str, value: &str| {
        let stated = Regex::new(&format!("<{element}>[^<]*")).unwrap();
        read(stated.replace(&text, format!("<{element}>{value}")).as_bytes()).unwrap().0.control_totals_agree
    };
    assert!(agrees("TotalCredit", "125.004") && agrees("TotalDebit", "1E1"));
    for (element, value) in
        [("NumberOfEntries", "3"), ("TotalDebit", "10.01"), ("TotalCredit", "175"), ("TotalDebit", "")]
    {
        assert!(!agrees(element, value), "{element} {value}");
    }
}

#[test]
fn receipts_are_summed_apart_and_stamp_duty_is_no_rate_of_vat() {
    let receipts =
        "<Payments><NumberOfEntries>1</NumberOfEntries><TotalDebit>0</TotalDebit><TotalCredit>10</TotalCredit>
        <Payment><PaymentRefNo>RG A/1</PaymentRefNo><TransactionDate>2027-03-05</TransactionDate>
        <PaymentType>RG</PaymentType><DocumentStatus><PaymentStatus>N</PaymentStatus></DocumentStatus>
        <Line><CreditAmount>10</CreditAmount></Line><DocumentTotals><TaxPayable>2.30</TaxPayable>
        <NetTotal>10</NetTotal><GrossTotal>12.30</GrossTotal></DocumentTotals></Payment></Payments></SourceDocuments>";
    let text = changed(&changed(&march_text(), "</SourceDocuments>", receipts), ">IVA<", ">IS<");
    let (summary, invoices) = read(text.as_bytes()).unwrap();
    assert_eq!((invoices.len(), summary.receipts[0].gross, summary.control_totals_agree), (4, Cents(1_230), true));
    assert_eq!(nets(&summary.vat), ["23 - 1000 230", "0 IS 10000 0", "0 M07 500 0"]);
}

#[test]
fn each_refusal_names_its_cause() {
    let text = march_text();
    let with = |old, new: &str| changed(&text, old, new).into_bytes();
    let zipped = march().zipped();
    let mut corrupt = zipped.clone();
    corrupt[zipped.len() / 2] ^= 0xff;
    let cases: [(&str, Vec<u8>); 17] = [
        ("saft_empty", Vec::new()),
        ("saft_not_saft", b"%PDF-1.4\n\xe2\xe3".into()),
        ("saft_not_saft", b"<html><body/></html>".into()),
        ("saft_not_billing", with("Basis>F<", "Basis>C<")),
        ("saft_not_euros", with(">EUR<", ">AOA<")),
        ("saft_doctype", with("<AuditFile ", "<!DOCTYPE AuditFile [<!ENTITY a \"b\">]><AuditFile ")),
        ("saft_truncated", text[..text.rfind("<Invoice>").unwrap()].into()),
        ("saft_truncated", text[..text.rfind("File>").unwrap()].into()),
        ("saft_damaged", with("</Line>", "</Lime>")),
        ("saft_damaged", text.repeat(2).into()),
        ("saft_damaged", with("Venda", &"a".repeat(300_000))),
        ("saft_damaged", with("<Line>", &"<a>".repeat(100))),
        ("saft_encoding", [b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>", &march().bytes()[45..]].concat()),
        ("saft_value_invalid", with(">2027-03-31</End", ">31/03/2027</End")),
        ("saft_document_invalid", with(">123.00<", ">123,00<")),
        ("saft_zip_damaged", zipped[..zipped.len() / 2].into()),
        ("saft_zip_contents", zip_of(&[("a.xml", text.as_bytes()), ("b.xml", text.as_bytes())])),
    ];
    for (index, (code, bytes)) in cases.into_iter().enumerate() {
        assert_eq!(refusal(read(&bytes)), code, "case {index}");
    }
    assert!(read(&corrupt).is_err());
    let said = read(&with(">123.00<", ">123,00<")).unwrap_err().to_string();
    assert!(said.contains("FT A/1") && said.contains("GrossTotal"), "{said}");
}

#[test]
fn a_file_past_the_limit_is_refused_by_its_size_alone() {
    let folder = temporary_folder();
    let sparse = File::create_new(folder.path().join("saft.xml")).unwrap();
    sparse.set_len(saft::MAX_BYTES + 1).unwrap();
    assert_eq!(refusal(saft::read_header(sparse)), "saft_too_large");

    // The inflated size is 24 bytes into the entry's record in the zip's directory.
    let mut zipped = march().zipped();
    let record = zipped.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zipped[record + 24..record + 28].copy_from_slice(&(saft::MAX_BYTES as u32 + 1).to_le_bytes());
    assert_eq!(refusal(read(&zipped)), "saft_too_large");
}

#[test]
fn the_command_sums_a_file_without_a_data_folder() {
    let program = Program::new();
    fs::write(program.folder.path().join("saft.zip"), march().zipped()).unwrap();
    let printed: Value = serde_json::from_str(&program.run(&["saft", "saft.zip", "--json"]).unwrap()).unwrap();
    assert_eq!([&printed["tax_id"], &printed["from"]], [NIF, "2027-03-01"]);
    let standing = json!({"type": "FT", "status": "N", "count": 2, "net": 12_500, "tax": 2_760, "gross": 15_260});
    assert_eq!(printed["documents"][0], standing);
    assert!(program.run(&["saft", "outro.xml"]).unwrap_err().contains("cannot open outro.xml"));
    assert!(!program.location().data_dir.exists());
}
