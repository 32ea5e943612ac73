//! The `provider` part of a company's settings.

use faturista::provider::{Connection, PROVIDER_FORMS};
use faturista::vault::{Split, exposed_json};
use faturista::words::Language;
use serde_json::{Value, json};

use super::rig::connection;

fn invoicexpress(url: &str) -> Connection {
    connection(json!({"kind": "invoicexpress", "url": url, "api_key": "chave"}))
}

#[test]
fn what_people_type_gives_the_same_settings() {
    let clean = json!({"kind": "toconline", "api_url": "https://api10.toconline.pt", "client_id": "id",
        "oauth_url": "https://app10.toconline.pt/oauth", "client_secret": "chave", "requests_per_minute": 0.5,
        "redirect_uri": "https://oauth.pstmn.io/v1/callback", "test_account": false});
    let typed = json!({"kind": " TOC Online", "api_url": " API10.toconline.pt/api/ ", "client_id": "id\r\n",
        "oauth_url": "https://app10.toconline.pt/oauth/", "client_secret": " chave", "requests_per_minute": "0,5",
        "redirect_uri": ""});
    assert_eq!(exposed_json(&connection(typed)), clean);
    assert!(!format!("{:?}", connection(clean)).contains("chave"));
}

#[test]
fn a_wrong_setting_is_named() {
    let url = "https://oficina.app.invoicexpress.com";
    for (settings, named) in [
        (json!({"kind": "outro"}), "outro"),
        (json!({"kind": "invoicexpress", "url": " "}), "url"),
        (json!({"kind": "invoicexpress", "url": url, "apikey": "chave"}), "apikey"),
        (json!({"kind": "invoicexpress", "url": url, "requests_per_minute": "muitos"}), "muitos"),
    ] {
        assert!(serde_json::from_value::<Connection>(settings).unwrap_err().to_string().contains(named), "{named}");
    }
    let idle = connection(json!({"kind": "invoicexpress", "url": url, "requests_per_minute": 0}));
    assert_eq!(idle.check(&[]).unwrap_err().code(), "provider_rate_invalid");
}

#[test]
fn only_the_providers_own_hosts_and_the_listed_ones_pass() {
    let listed = ["127.0.0.1:9000".to_owned(), "Proxy.example.com:443".to_owned(), "example.org:80".to_owned()];
    for (url, passes) in [
        ("https://oficina.app.invoicexpress.com/", true),
        ("http://127.0.0.1:9000", true),
        ("https://proxy.example.com", true),
        ("http://example.org", false),
        ("http://127.0.0.1:9001", false),
        ("http://oficina.app.invoicexpress.com", false),
        ("https://oficina.app.invoicexpress.com:8443", false),
        ("https://rita:chave@oficina.app.invoicexpress.com", false),
        ("https://oficina.app.invoicexpress.com.example.com", false),
        ("https://api10.toconline.pt", false),
        ("não é um endereço", false),
    ] {
        assert_eq!(invoicexpress(url).check(&listed).is_ok(), passes, "{url}");
    }
}

#[test]
fn an_invoicexpress_account_is_found_from_its_name_or_any_of_its_addresses() {
    let pasted = "https://Oficina.web.invoicexpress.com/invoices?page=2";
    for typed in [" Oficina ", pasted, "oficina.invoicexpress.com", "oficina.app.invoicexpress.com/"] {
        assert_eq!(exposed_json(&invoicexpress(typed))["url"], "https://oficina.app.invoicexpress.com", "{typed}");
    }
    let shared = ["https://web.invoicexpress.com/users/api_key", "www.invoicexpress.com", "invoicexpress.com", "api"];
    for typed in shared {
        assert_eq!(invoicexpress(typed).check(&[]).unwrap_err().code(), "provider_account_unnamed", "{typed}");
    }
    let listed = invoicexpress("https://oficina.testes.invoicexpress.com");
    assert_eq!(exposed_json(&listed)["url"], "https://oficina.testes.invoicexpress.com");
    assert!(listed.check(&["oficina.testes.invoicexpress.com:443".to_owned()]).is_ok() && listed.check(&[]).is_err());
}

#[test]
fn one_account_has_one_hint() {
    let hint = |url| invoicexpress(url).account_hint();
    assert_eq!(hint("https://oficina.app.invoicexpress.com"), hint("Oficina.app.invoicexpress.com/users/api"));
    assert_ne!(hint("https://oficina.app.invoicexpress.com"), hint("https://loja.app.invoicexpress.com"));
    let hint = |url: &str, id: &str| {
        connection(json!({"kind": "toconline", "api_url": url, "oauth_url": url, "client_id": id})).account_hint()
    };
    assert_eq!(hint("api10.toconline.pt", "um"), hint("api11.toconline.pt", "um"));
    assert_ne!(hint("api10.toconline.pt", "um"), hint("api10.toconline.pt", "outro"));
}

#[test]
fn every_form_has_its_words_and_makes_settings() {
    for kind in PROVIDER_FORMS {
        let mut form = json!({"kind": kind.key});
        let mut keys = vec![format!("provider-help-{}", kind.key), format!("provider-traces-{}", kind.key)];
        for field in kind.fields {
            let typed = if field.required { "example.com" } else { field.default };
            let typed = if field.name == "requests_per_minute" { "60" } else { typed };
            form[field.name] = if field.checkbox { Value::Bool(true) } else { typed.into() };
            keys.extend(["", "-hint"].map(|end| format!("provider-field-{}-{}{end}", kind.key, field.name)));
        }
        assert!(keys.iter().all(|key| Language::Pt.knows(key) && Language::En.knows(key)));
        let made = connection(form);
        assert!(made.title() == kind.title && made.test_account() && made.has_credentials());
        assert!(made.requests_per_minute() > 0.0);

        let halves = made.split();
        for field in kind.fields {
            assert_eq!(halves.sealed.contains_key(field.name), field.secret, "{}", field.name);
            assert_eq!(halves.shown.contains_key(field.name), !field.secret, "{}", field.name);
        }
    }
}

#[test]
fn shared_code_names_no_provider_outside_the_registry() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/provider");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap().to_lowercase();
        // The registry has a provider's `mod` line and its entry in the list.
        let allowed = if path.ends_with("mod.rs") { 2 } else { 0 };
        for form in PROVIDER_FORMS {
            assert_eq!(source.matches(form.key).count(), allowed, "{} in {}", form.key, path.display());
        }
    }
}
