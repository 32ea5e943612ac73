//! What the release could record wrongly is mended on the way. Each test first edits a copy of the released folder.

use faturista::fiscal::lifecycle::CreditStatus;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::release::{Upgraded, with_the_folder};

/// `:sale` in the statements is the row id of the sale with this name.
fn upgrade_after(name: &str, statements: &str) -> (Upgraded, Value) {
    let id = Upgraded::start(&with_the_folder()).id("oficina", name).to_owned();
    let program = with_the_folder();
    let database = Connection::open(program.location().data_dir.join("faturista.db")).unwrap();
    let sql = "SELECT id FROM sales WHERE stripe_id = ?1 UNION SELECT sale_id FROM refunds WHERE stripe_id = ?1";
    let row: i64 = database.query_row(sql, [&id], |row| row.get("id")).unwrap();
    database.execute_batch(&statements.replace(":sale", &row.to_string())).unwrap();
    drop(database);

    let upgraded = Upgraded::start(&program);
    let sale = upgraded.sales("oficina").into_iter().find(|sale| sale.to_string().contains(&id)).unwrap();
    (upgraded, sale)
}

#[test]
fn a_cancellation_that_a_person_explained_becomes_their_exclusion() {
    let explain =
        "UPDATE findings SET explained_by = 'ana@example.com' WHERE sale_id = :sale AND kind = 'document_cancelled'";
    let (upgraded, sale) = upgrade_after("cancelled after the sign-off", explain);
    assert_eq!(sale["state"], "skipped");
    assert_eq!(sale["reasons"], json!(["excluded"]));
    let page = upgraded.administrator().page(&format!("/companies/oficina/sales/{}", sale["id"].as_str().unwrap()));
    assert!(page.contains("ana@example.com"));
}

#[test]
fn a_refund_that_was_credited_on_one_of_two_invoices_is_proposed_for_the_rest() {
    let credit_the_first_only = "
        UPDATE refunds SET amount = 1230, credit = 'issued' WHERE sale_id = :sale;
        UPDATE documents SET sale_id = :sale, total = 700,
            parent_id = (SELECT id FROM documents WHERE sale_id = :sale AND total = 700),
            refund_id = (SELECT id FROM refunds WHERE sale_id = :sale)
        WHERE id = (SELECT min(id) FROM documents WHERE company_id = 1 AND kind = 'NC' AND step = 'final' AND NOT by_hand)";
    let (upgraded, sale) = upgrade_after("refund of two linked invoices", credit_the_first_only);
    assert_eq!(sale["refunds"][0]["credit"], "proposed");
    let refund = sale["refunds"][0]["id"].as_str().unwrap();
    let page = upgraded.administrator().page(&format!("/companies/oficina/refunds/{refund}"));
    assert!(page.contains(r#"value="5.30""#), "the other invoice is proposed in full");
}

#[test]
fn stripes_credit_note_is_read_again_for_a_refund_that_is_still_proposed() {
    let name = "refund split by Stripe";
    let (upgraded, _) = upgrade_after(name, "UPDATE refunds SET stripe_split = '[]' WHERE sale_id = :sale");
    upgraded.world.run_due();
    let refund = upgraded.world.refund(upgraded.seller("oficina"), upgraded.id("oficina", name));
    assert_eq!(refund.stripe_split.iter().map(|part| part.gross.0).collect::<Vec<_>>(), [530]);
}

#[test]
fn a_released_hold_that_was_proposed_as_a_refund_is_withdrawn() {
    let upgraded = Upgraded::start(&with_the_folder());
    let seller = upgraded.seller("oficina");
    let refund = upgraded.id("oficina", "refund split by Stripe");
    let transaction = seller.shop.object(refund)["balance_transaction"].take();
    seller.shop.overwrite(transaction.as_str().unwrap(), json!({"reporting_category": "partial_capture_reversal"}));
    upgraded.world.run_due();
    assert_eq!(upgraded.world.refund(seller, refund).credit.status(), CreditStatus::None);
}

#[test]
fn documents_stay_in_their_account_when_its_stored_address_was_the_browsers() {
    let program = with_the_folder();
    let path = program.location().data_dir.join("faturista.db");
    let as_copied = "
        UPDATE companies SET settings = json_set(settings, '$.provider.url', 'https://oficina.web.invoicexpress.com'),
            provider_account = 'invoicexpress:https://oficina.web.invoicexpress.com' WHERE slug = 'oficina';
        UPDATE documents SET account = 'invoicexpress:https://oficina.web.invoicexpress.com' WHERE company_id = 1";
    Connection::open(&path).unwrap().execute_batch(as_copied).unwrap();

    let shown = program.run(&["company", "show", "oficina"]).unwrap();
    assert!(shown.contains("https://oficina.app.invoicexpress.com"));
    let sql = "SELECT group_concat(DISTINCT account) FROM documents WHERE company_id = 1";
    let accounts: String = Connection::open(&path).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(accounts, "invoicexpress:https://oficina.app.invoicexpress.com");
}

#[test]
fn the_pace_that_the_console_filled_in_is_dropped_and_one_that_was_stated_stays() {
    let program = with_the_folder();
    let saved_since = "
        CREATE TEMP TABLE saves (slug, actor, pace);
        INSERT INTO saves VALUES ('oficina', 'ana@example.com', 36), ('oficina', 'cli', 36),
            ('florista', 'cli', 36), ('florista', 'ana@example.com', 36),
            ('antiga', 'ana@example.com', 30), ('padaria', 'ana@example.com', 120);
        INSERT INTO settings_history (company_id, at, actor, settings)
        SELECT id, unixepoch() * 1000, actor, json_set(settings, '$.provider.requests_per_minute', pace)
        FROM saves JOIN companies USING (slug) ORDER BY saves.rowid;
        UPDATE companies SET settings = json_set(settings, '$.provider.requests_per_minute', pace)
        FROM saves WHERE saves.slug = companies.slug";
    Connection::open(program.location().data_dir.join("faturista.db")).unwrap().execute_batch(saved_since).unwrap();

    for (slug, pace) in
        [("oficina", Value::Null), ("padaria", Value::Null), ("florista", json!(36)), ("antiga", json!(30))]
    {
        let shown: Value = serde_json::from_str(&program.run(&["company", "show", slug]).unwrap()).unwrap();
        assert_eq!(shown["provider"]["requests_per_minute"], pace, "{slug}");
    }
}
