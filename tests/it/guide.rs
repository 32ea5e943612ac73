//! The accountants' guide in the console: its links, the links to it, and the names that it quotes.

use std::collections::BTreeSet;
use std::path::Path;

use faturista::store::access::users::Role;
use faturista::web::console::{self, Access, help_address};
use regex_lite::Regex;

use crate::browser::Browser;
use crate::catalogue::{captures, read_all};
use crate::layers::sources;
use crate::world::World;

fn reader(world: &World) -> Browser<'_> {
    Browser::signed_in(world, "leitor@example.com", Role::Reader, None)
}

fn addresses() -> Vec<String> {
    let address = |file: &Path| format!("/guide/{}", file.file_stem().unwrap().display()).replace("/README", "");
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/guia")).iter().map(|file| address(file)).collect()
}

fn main_part(page: &str) -> &str {
    page.split_once("<main").unwrap().1
}

#[track_caller]
fn assert_reaches_one_place(browser: &Browser, link: &str) {
    let (path, anchor) = link.split_once('#').unwrap_or((link, "main"));
    assert!(addresses().iter().any(|address| address == path), "{link} is not in the guide");
    let (anchor, _) = url::form_urlencoded::parse(anchor.as_bytes()).next().unwrap();
    assert_eq!(browser.page(path).matches(&format!(r#" id="{anchor}""#)).count(), 1, "{link}");
}

#[test]
fn every_link_in_the_guide_reaches_a_page_and_a_heading() {
    let world = World::new();
    let browser = reader(&world);
    let index = browser.page("/guide");
    for address in addresses() {
        assert!(index.contains(&format!(r#"href="{address}""#)), "the index lacks {address}");
        for link in captures(r#"href="([^"]*)""#, main_part(&browser.page(&address))) {
            let link = if link.starts_with('#') { format!("{address}{link}") } else { link };
            assert_reaches_one_place(&browser, &link);
        }
    }
}

#[test]
fn every_page_has_a_section_of_the_guide() {
    let world = World::new();
    let browser = reader(&world);
    let mut links = BTreeSet::new();
    for route in console::routes() {
        let link = help_address(route.path);
        let is_page = !route.is_post && route.access != Access::Public && !route.path.ends_with(".csv");
        assert!(!is_page || route.path.starts_with("/guide") || link != "/guide", "nothing explains {}", route.path);
        links.insert(link);
    }
    for link in links {
        assert_reaches_one_place(&browser, &link);
    }
}

#[test]
fn the_help_link_follows_the_page_and_keeps_it_open() {
    let world = World::new();
    world.invoicexpress("oficina");
    let browser = Browser::administrator(&world);
    let help = |page: &str| captures(r#"<a href="([^"]*)" rel="help" target="_blank""#, page).pop_first();
    for (path, section) in [
        ("/", "/guide/cada-dia#pendentes"),
        ("/companies/oficina/setup", "/guide/cliente-novo"),
        ("/companies/oficina/setup/vat", "/guide/cliente-novo#enquadramento-em-iva"),
        ("/companies/oficina/close/2027-03/saft", "/guide/cada-mes#conferir-com-o-saf-t"),
        ("/nowhere", "/guide"),
    ] {
        assert_eq!(help(&browser.get(path).text()).as_deref(), Some(section), "{path}");
    }
    let refused = browser.post("/companies/new", &[]);
    assert_eq!(refused.status, 422);
    assert_eq!(help(&refused.text()).as_deref(), Some("/guide/cliente-novo#dados-da-empresa"));
    assert_eq!(help(&browser.page("/guide/cada-dia")), None);
}

#[test]
fn the_guide_needs_a_sign_in_and_serves_only_its_own_pages() {
    let world = World::new();
    let stranger = Browser::anonymous(&world);
    for address in addresses() {
        assert!(stranger.get(&address).header("location").unwrap().starts_with("/login?next="), "{address}");
    }
    assert!(!stranger.page("/login").contains("/guide"));
    let browser = reader(&world);
    for path in ["/guide/nada", "/guide/cada-dia.md", "/guide/..%2Fvat"] {
        assert_eq!(browser.get(path).status, 404, "{path}");
    }
}

#[test]
fn the_guide_is_marked_as_portuguese_and_needs_nothing_that_the_policy_forbids() {
    let world = World::new();
    let browser = reader(&world);
    let forbidden = Regex::new("<(script|style|img|iframe)| style=").unwrap();
    for address in addresses() {
        let answer = browser.get(&address);
        assert!(answer.header("content-security-policy").unwrap().starts_with("default-src 'none'"));
        let page = answer.text();
        assert!(page.contains(r#"<html lang="en"#) && page.contains(r#"<article lang="pt-PT">"#), "{address}");
        assert!(page.contains("This guide is in Portuguese"), "{address}");
        assert!(!forbidden.is_match(main_part(&page)), "{address}");
    }
}

/// A name is a whole message, or its start up to a value or a remark.
#[test]
fn every_name_in_bold_is_one_that_the_console_shows() {
    let messages = captures(r"(?m)(?:^[\w-]+ =|\]) ([^{(·\n]+)", &read_all("templates/words/pt", "ftl"));
    let shown: BTreeSet<&str> = messages.iter().map(|text| text.trim_end_matches([' ', ':'])).collect();
    let mut names = captures(r"\*\*([^*]+)\*\*", &read_all("docs/guia", "md"));
    assert!(names.contains("Pendentes"));
    names.retain(|name| !shown.contains(name.as_str()));
    assert!(names.is_empty(), "the guide names {names:?}, which the console does not");
}
