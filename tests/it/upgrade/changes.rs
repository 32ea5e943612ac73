//! Where this build shows a released format's data otherwise on purpose. `CHANGELOG.md` tells users of each.

use serde_json::{Value, json};

/// The sales whose request waited for a draft's deletion, by their names in `contents.json`.
const WITH_A_REQUEST: [&str; 4] = ["draft to link", "draft to exclude", "draft to decide", "draft to retry"];

/// Turns a sale as the release printed it into what is expected now. `name` is its name in `contents.json`.
pub fn expected_sale(sale: &mut Value, name: &str) {
    if has_only_a_cancelled_invoice(sale) {
        sale["state"] = json!("review");
        sale["reasons"] = json!(["invoice_cancelled"]);
    }
    if WITH_A_REQUEST.contains(&name) {
        sale["state"] = json!("pending");
    }
    // A decision now counts, and shows in the history, as soon as it is accepted.
    if name == "draft to decide"
        && let Some(timeline) = sale.get_mut("timeline").and_then(Value::as_array_mut)
    {
        timeline.push(json!({"code": "decided", "text": ""}));
    }
}

fn has_only_a_cancelled_invoice(sale: &Value) -> bool {
    let documents = sale["documents"].as_array().unwrap();
    sale["state"] == "issued" && documents.iter().all(|document| document["state"] == "cancelled")
}

/// The same for a month's report, where a cancelled invoice is now its sale's reason, and findings carry amounts.
pub fn expected_close(report: &mut Value) {
    for list in ["differences", "explained"] {
        let differences = report[list].as_array_mut().unwrap();
        for difference in differences.iter_mut().filter(|difference| difference["amount"].is_null()) {
            difference.as_object_mut().unwrap().remove("amount");
        }
    }
    for payment in report["payments"].as_array_mut().unwrap() {
        let was_cancelled = payment["replaced"] != json!([]) && payment["documents"] == json!([]);
        if was_cancelled && payment["outcome"] == "open" && payment["reason"].is_null() {
            payment["reason"] = json!("invoice_cancelled");
        }
    }
}

/// Where a text of `contents.json` is shown now. A month's explanations are under its summary.
pub fn expected_page(path: &str) -> String {
    if path.contains("/close/") { format!("{path}/summary") } else { path.to_owned() }
}

/// Turns a line of `finished.json` into what is expected now.
pub fn expected_outcome(line: &str) -> String {
    // Its tax id is only in its Stripe Tax calculation.
    if line.contains("payment still settling") {
        return line.replace("NIF none", "NIF 123456789");
    }
    line.replace("is issued (FR cancelled 1230)", "is review (FR cancelled 1230, invoice_cancelled)")
}
