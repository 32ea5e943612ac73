//! Settings and commands as people really type them.

use faturista::app::{Settings, parse_json};
use serde_json::{Value, json};

use crate::process::Program;
use crate::world::{World, refusal};

#[test]
fn promise_6_a_secret_in_the_wrong_place_is_not_quoted_back() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    for (changes, cure) in [
        (json!({"stripe": "rk_live_segredo"}), "an object"),
        (json!({"provider": "segredo"}), "an object"),
        (json!({"stripe": {"webhook_secrets": "whsec_segredo"}}), "a list"),
        (json!({"active": "segredo"}), "true or false"),
        (json!({"activ": "segredo"}), "`active`"),
        (json!({"other_turnover": [{"year": 2027, "domestic": "segredo"}]}), "in cents"),
    ] {
        let said = world.apply(&seller, changes).err().unwrap().to_string();
        assert!(said.contains(cure) && !said.contains("segredo"), "{said}");
    }
    assert!(!parse_json(r#""rk_live_segredo""#).unwrap_err().to_string().contains("segredo"));
}

fn halves(mut given: Value, stored_secrets: &Value) -> (Value, Value) {
    given["start_date"] = json!("2027-01-01");
    Settings::parse(given, stored_secrets).unwrap().split()
}

#[test]
fn the_two_halves_keep_their_stored_shapes() {
    let (shown, secrets) = halves(json!({"slug": "oficina", "name": "Oficina"}), &Value::Null);
    assert_eq!(secrets, json!({"stripe": {"api_key": "", "webhook_secrets": []}, "provider": {"kind": null}}));
    assert_eq!(shown["stripe"], json!({}));
    assert_eq!(shown.get("provider"), Some(&Value::Null));
    assert!(shown.get("reviewer").is_none() && shown.get("buyer_notices").is_none());

    let url = "https://oficina.app.invoicexpress.com";
    let stripe = json!({"api_key": "rk_test_segredo", "webhook_secrets": ["whsec_segredo"]});
    let provider = json!({"kind": "invoicexpress", "url": url, "api_key": "segredo"});
    let (shown, secrets) = halves(json!({"stripe": stripe, "provider": provider}), &Value::Null);
    assert_eq!(secrets, json!({"stripe": stripe, "provider": {"kind": "invoicexpress", "api_key": "segredo"}}));
    assert_eq!(shown["provider"], json!({"kind": "invoicexpress", "url": url, "test_account": false}));
    assert!(!shown.to_string().contains("segredo"));
    assert_eq!(halves(shown.clone(), &secrets), (shown, secrets));
}

#[test]
fn an_omitted_secret_is_kept_only_for_the_same_provider_however_it_is_typed() {
    let stored = json!({"provider": {"kind": "toconline", "client_secret": "segredo"}});
    let url = "https://api10.toconline.pt";
    let same = json!({"provider": {"kind": "TOC Online", "api_url": url, "oauth_url": url, "client_id": "id"}});
    assert_eq!(halves(same, &stored).1["provider"], stored["provider"]);

    let other = json!({"provider": {"kind": "invoicexpress", "url": url}});
    assert_eq!(halves(other, &stored).1["provider"], json!({"kind": "invoicexpress", "api_key": ""}));
}

#[test]
fn a_key_given_twice_is_refused() {
    let said = parse_json(r#"{"a": [{"finalize": false, "finalize": true}]}"#).unwrap_err().to_string();
    assert!(said.contains("“finalize” is given twice at line 1"), "{said}");
    assert!(parse_json(r#"{"a": [{"b": -1}, {"b": 1.5}], "b": null}"#).is_ok());
}

#[test]
fn a_setting_that_could_never_match_is_refused() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    for (changes, code) in [
        (json!({"series": [{"name": "WEB27", "year": 27}]}), "setting_invalid"),
        (json!({"exclusions": [{"product": "Caneca azul"}]}), "stripe_id_invalid"),
        (json!({"exclusions": [{"application": "WooCommerce"}]}), "stripe_id_invalid"),
        (json!({"taxes": [{"tax_rate_id": "Madeira", "provider_tax": "14"}]}), "stripe_id_invalid"),
        (json!({"taxes": vec![seller.rule("23", "PT"); 1001]}), "list_too_long"),
    ] {
        assert_eq!(refusal(world.apply(&seller, changes)), code);
    }
}

#[test]
fn pasted_values_are_saved_like_clean_ones() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let saved = |changes| world.apply(&seller, changes).unwrap().settings.split().0;
    let pasted = json!({
        "name": "Oficina\u{a0}Exemplo,\r\n Lda\0", "series": [{"name": "WEB", "year": " 2027"}],
        "provider": {"url": format!("{}/invoices/12?page=2", seller.provider_url)},
    });
    assert_eq!(
        saved(pasted),
        saved(json!({"name": "Oficina Exemplo, Lda", "series": [{"name": "WEB", "year": 2027}]}))
    );
}

#[test]
fn a_query_in_a_mistyped_folder_says_so_and_creates_nothing() {
    let program = Program::new();
    for command in [&["sales", "list", "--company", "oficina"][..], &["user", "list"]] {
        assert!(program.run(command).unwrap_err().contains("no database at"), "{command:?}");
    }
    assert!(program.run(&["status"]).unwrap().contains("no companies"));
    assert!(!program.location().data_dir.exists());
    assert!(
        program.run(&["status", "--extra-provider-hosts", "https://example.com"]).unwrap_err().contains("host:port")
    );
}
