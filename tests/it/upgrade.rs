//! The data of a released format opens whole in this build, which finishes its work.
//!
//! `tests/released/v1/README.md` says what the data holds. These tests use only commands, HTTP and the simulators.

mod changes;
mod finished;
mod printed;
mod release;
mod repairs;
mod turnover;

use faturista::sandbox::{BuyerSpec, HeldType, Quirks, SaleSpec};
use serde_json::{Value, json};

use self::finished::assert_finishes_as_the_release_did;
use self::printed::assert_prints_what_the_release_printed;
use self::release::{Upgraded, with_the_backup, with_the_folder};
use crate::browser::Browser;
use crate::process::Program;
use crate::world::{Answer, HOUR, request};

/// The same sales, at InvoiceXpress and at TOConline.
const TWINS: [&str; 2] = ["oficina", "padaria"];
/// Each was erased, and came back with the other provider. The first uses Stripe Connect.
const MOVED: [&str; 2] = ["livraria", "florista"];

fn upgraded() -> Upgraded {
    Upgraded::start(&with_the_folder())
}

fn call_api(upgraded: &Upgraded, token: &str, method: &str, path: &str) -> Answer {
    let bearer = format!("Bearer {}", upgraded.contents.tokens[token]);
    request(method, &upgraded.world.url(&format!("/api/v1/{path}")), &[("authorization", &bearer)], b"")
}

fn assert_pages_show_what_was_stored(upgraded: &Upgraded) {
    let browser = upgraded.administrator();
    for (path, text) in &upgraded.contents.shown {
        assert!(browser.page(&changes::expected_page(path)).contains(text), "{path} lacks {text}");
    }
}

fn assert_the_second_factor_is_asked_for(upgraded: &Upgraded) {
    let totp = totp_rs::Builder::new().with_secret(upgraded.contents.totp_secret.as_bytes().to_vec()).build().unwrap();
    let code = totp.generate(upgraded.world.clock.now().as_second().unsigned_abs()).to_string();
    assert!(upgraded.sign_in("ana@example.com", "").is_none());
    assert!(upgraded.sign_in("ana@example.com", &code).is_some());
}

fn assert_is_whole(program: &Program) {
    assert_prints_what_the_release_printed(program);
    let upgraded = Upgraded::start(program);
    assert_pages_show_what_was_stored(&upgraded);
    assert_the_second_factor_is_asked_for(&upgraded);
    assert_eq!(call_api(&upgraded, "oficina reads", "GET", "subscriptions").status, 200);
    assert_finishes_as_the_release_did(&upgraded);
}

#[test]
fn every_query_prints_what_it_printed() {
    assert_prints_what_the_release_printed(&with_the_folder());
}

#[test]
fn the_backup_restores_whole() {
    assert_is_whole(&with_the_backup());
}

#[test]
fn a_new_master_key_loses_nothing() {
    let program = with_the_folder();
    program.run(&["key", "rotate"]).unwrap();
    assert_is_whole(&program);
}

#[test]
fn unfinished_work_ends_with_one_document_each() {
    let upgraded = upgraded();
    assert_finishes_as_the_release_did(&upgraded);

    let status = upgraded.run("status").unwrap();
    for company in status["companies"].as_array().unwrap() {
        assert_eq!(company["problems"], json!([]), "{company}");
    }
    let rehearsal = upgraded.run("company rehearse quinta --show").unwrap();
    assert_eq!(rehearsal["stage"], "finished");
    assert_eq!(rehearsal["tally"]["issued"]["sales"], 12);
    for company in TWINS {
        let excluded = format!("/companies/{company}/sales/{}", upgraded.id(company, "draft to exclude"));
        assert!(upgraded.administrator().page(&excluded).contains("Venda de ensaio"), "the request's note is kept");
    }

    let letters = upgraded.mail.take();
    assert!(letters.iter().any(|letter| letter.to == "rui@example.com"), "the mail server's password opens");
    assert!(letters.iter().all(|letter| letter.to != "tomas@example.com"), "this buyer was told already");
}

#[test]
fn every_page_opens_and_shows_what_was_stored() {
    let upgraded = upgraded();
    assert_pages_show_what_was_stored(&upgraded);

    let browser = upgraded.administrator();
    for path in ["/", "/sales", "/subscriptions", "/events", "/close", "/companies", "/settings/audit"] {
        browser.page(path);
    }
    for company in upgraded.contents.ids.keys() {
        for part in ["", "/taxes", "/rehearsal", "/close/2025-02", "/close/2025-03"] {
            browser.page(&format!("/companies/{company}{part}"));
        }
        for sale in upgraded.sales(company) {
            open_sale_and_refunds(&browser, company, &sale);
        }
    }
}

fn open_sale_and_refunds(browser: &Browser, company: &str, sale: &Value) {
    let page = browser.page(&format!("/companies/{company}/sales/{}", sale["id"].as_str().unwrap()));
    for document in sale["documents"].as_array().unwrap() {
        assert!(page.contains(document["number"].as_str().unwrap_or_default()), "{sale}");
    }
    for refund in sale["refunds"].as_array().unwrap() {
        browser.page(&format!("/companies/{company}/refunds/{}", refund["id"].as_str().unwrap()));
    }
}

#[test]
fn a_sale_is_still_found_by_its_buyer() {
    let upgraded = upgraded();
    let browser = upgraded.administrator();
    for typed in ["599999993", "duarteexemplo@example.com"] {
        let found = browser.follow(browser.post("/search", &[("q", typed)]));
        for company in TWINS {
            assert!(found.contains(upgraded.id(company, "corrected customer")), "{company}: {typed}");
        }
    }
}

#[test]
fn people_get_in_as_before() {
    let upgraded = upgraded();
    assert_the_second_factor_is_asked_for(&upgraded);
    assert!(upgraded.sign_in("saiu@example.com", "").is_none(), "this user is disabled");

    let reader = upgraded.sign_in("leitor@example.com", "").unwrap();
    assert_eq!(reader.get("/companies/oficina").status, 200);
    assert_eq!(reader.get("/companies/padaria").status, 404);

    let cookie = [("cookie", upgraded.contents.session_cookie.as_str())];
    let account = request("GET", &upgraded.world.url("/account"), &cookie, b"");
    assert!(account.text().contains("ana@example.com"), "the session goes on");

    let welcome = Browser::anonymous(&upgraded.world).page(&upgraded.contents.invitation);
    assert!(welcome.contains("nova@example.com"));
}

#[test]
fn tokens_open_the_api_as_before() {
    let upgraded = upgraded();
    assert_eq!(call_api(&upgraded, "oficina revoked", "GET", "subscriptions").status, 401);
    for company in TWINS {
        let (reads, writes) = (format!("{company} reads"), format!("{company} writes"));
        let subscription = upgraded.id(company, "subscription with a reference");
        let found = call_api(&upgraded, &reads, "GET", "subscriptions?client_reference_id=conta-42");
        assert!(found.text().contains(subscription), "{}", found.text());

        let pause = format!("subscriptions/{subscription}/pause");
        assert_eq!(call_api(&upgraded, &reads, "POST", &pause).status, 403);
        assert_eq!(call_api(&upgraded, &writes, "POST", &pause).status, 200);
        assert!(upgraded.seller(company).shop.object(subscription)["pause_collection"].is_object());
    }
}

#[test]
fn credit_notes_follow_the_sealed_lines_and_approvals() {
    let upgraded = upgraded();
    let expected = [
        ("refund of edited lines", vec![400, 215], Some("M07")),
        ("refund split by Stripe", vec![530], None),
        ("refund of a typed rate", vec![246], None),
    ];
    for company in TWINS {
        for (name, ..) in &expected {
            upgraded.run(&format!("refunds approve --company {company} {}", upgraded.id(company, name))).unwrap();
        }
    }
    upgraded.world.run_for(HOUR);
    for company in TWINS {
        for (name, lines, exemption) in &expected {
            let note = upgraded.issued(company, upgraded.id(company, name), HeldType::NC);
            assert_eq!(note.lines.iter().map(|line| line.gross).collect::<Vec<_>>(), *lines, "{company}: {name}");
            assert_eq!(note.exemption.as_deref(), *exemption, "{company}: {name}");
        }
        let approved = upgraded.issued(company, upgraded.id(company, "refund with a changed split"), HeldType::NC);
        assert!(approved.notes.contains("Livro devolvido"), "{}", approved.notes);
    }
}

#[test]
fn a_refund_of_two_linked_invoices_is_credited_on_both() {
    let upgraded = upgraded();
    for company in TWINS {
        let refund = upgraded.id(company, "refund of two linked invoices");
        upgraded.run(&format!("refunds approve --company {company} {refund}")).unwrap();
        upgraded.world.run_for(HOUR);
        let mut notes = upgraded.seller(company).books.documents();
        notes.retain(|note| note.reference.starts_with(refund));
        assert_eq!(notes.iter().map(|note| note.total).sum::<i64>(), 100);
        assert!(notes.len() == 2 && notes[0].parent != notes[1].parent, "{notes:?}");
    }
}

#[test]
fn a_lost_key_can_be_reset_before_the_upgrade() {
    let program = with_the_folder();
    std::fs::remove_file(program.location().key_file).unwrap();
    assert!(program.run(&["status"]).unwrap_err().contains("master key"));
    program.run(&["key", "reset", "--yes"]).unwrap();
    let sales = printed::run(&program, "sales list --company oficina");
    let contents: release::Contents = release::read_json("contents.json");
    let linked = &contents.ids["oficina"]["draft to link"];
    let sale = sales.as_array().unwrap().iter().find(|sale| sale["id"] == **linked).unwrap();
    assert_eq!(sale["reasons"], json!(["outcome_unknown"]), "its link was lost with the key");
}

#[test]
fn a_customers_correction_reaches_their_next_sale() {
    let upgraded = upgraded();
    let mistyped = SaleSpec::new().buyer(BuyerSpec::new("Duarte Exemplo").custom_field("nif", "599999939 9"));
    for company in TWINS {
        let sale = upgraded.world.sell(upgraded.seller(company), &mistyped);
        let invoice = upgraded.issued(company, &sale.id, HeldType::FT);
        assert_eq!(invoice.buyer.tax_id.as_deref(), Some("599999993"));
    }
}

#[test]
fn toconline_needs_no_new_authorisation() {
    let upgraded = upgraded();
    let books = &upgraded.seller("padaria").books;
    books.set_quirks(Quirks { auth_needs_person: true, ..Quirks::default() });
    upgraded.world.settle();
    upgraded.issued("padaria", upgraded.id("padaria", "not begun"), HeldType::FT);
}

#[test]
fn the_connect_platform_still_receives_and_reads_sales() {
    let upgraded = upgraded();
    let sale = upgraded.world.sell(upgraded.seller("livraria"), &SaleSpec::new());
    upgraded.issued("livraria", &sale.id, HeldType::FR);
}

#[test]
fn what_is_in_doubt_is_sent_only_on_a_persons_word() {
    let upgraded = upgraded();
    let mut doubts = Vec::new();
    for company in TWINS {
        doubts.push((company, "draft deleted", HeldType::FT));
        doubts.push((company, "receipt in doubt", HeldType::RC));
    }
    for company in MOVED {
        doubts.push((company, "draft in the old account", HeldType::FR));
        doubts.push((company, "decision lost", HeldType::FR));
    }
    let emails = |company| {
        let invoice = upgraded.issued(company, upgraded.id(company, "e-mail in doubt"), HeldType::FT);
        upgraded.seller(company).books.emails().iter().filter(|email| email.document == invoice.id).count()
    };

    for company in TWINS.iter().chain(&MOVED) {
        upgraded.run(&format!("sales retry --company {company} --all")).unwrap();
    }
    upgraded.world.run_for(HOUR);
    for &(company, name, kind) in &doubts {
        let held = upgraded.seller(company).books.documents_for(upgraded.id(company, name));
        assert!(held.iter().all(|document| document.kind != kind), "{company}: {name}");
    }
    assert_eq!(TWINS.map(emails), [0, 0]);

    let confirm = |company, name| {
        upgraded.run(&format!("sales confirm --company {company} {}", upgraded.id(company, name))).unwrap();
    };
    for &(company, name, _) in &doubts {
        confirm(company, name);
    }
    for company in TWINS {
        confirm(company, "e-mail in doubt");
    }
    upgraded.world.run_for(HOUR);
    for &(company, name, kind) in &doubts {
        upgraded.issued(company, upgraded.id(company, name), kind);
    }
    assert_eq!(TWINS.map(emails), [1, 1]);
}
