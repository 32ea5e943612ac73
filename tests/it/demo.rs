//! `demo --once`, on the real binary.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::world::temporary_folder;

#[test]
fn the_demo_works_off_its_samples_and_touches_nothing_real() {
    let folder = temporary_folder();
    let output = Command::new(env!("CARGO_BIN_EXE_faturista"))
        .args(["demo", "--once", "--json"])
        .current_dir(&folder)
        .env("TMPDIR", folder.path())
        .env("FATURISTA_DATA_DIR", folder.path().join("real"))
        .env("FATURISTA_KEY_FILE", folder.path().join("real.key"))
        .env("FATURISTA_STRIPE_URL", "http://stripe.invalid")
        .env("FATURISTA_PUBLIC_URL", "https://faturas.invalid")
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0, "nothing is left behind");

    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    let outcome = |sample: &Value| {
        let sale = &sample["sale"];
        let kinds: Vec<_> = sale["documents"].as_array().unwrap().iter().map(|document| &document["type"]).collect();
        json!([sale["state"], kinds, sale["reasons"], sale["refunds"][0]["credit"]])
    };
    let outcomes: Value = printed["samples"].as_array().unwrap().iter().map(outcome).collect();
    let expected = json!([
        ["issued", ["FT", "RC"], [], null],
        ["issued", ["FR"], [], null],
        ["draft", ["FR"], [], null],
        ["review", [], ["tax_unmapped"], null],
        ["issued", ["FR"], [], "proposed"],
    ]);
    assert_eq!(outcomes, expected);
}
