//! The simulators' own arithmetic and fault handling.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::civil::date;
use serde_json::{Value, json};

use super::*;
use crate::clock::Clock;

fn clock() -> Clock {
    Clock::manual("2027-01-15T10:00:00Z".parse().unwrap())
}

fn call(service: &dyn Service, line: &str, authorization: &str, body: impl ToString) -> Option<Reply> {
    let (method, target) = line.split_once(' ').unwrap();
    let headers = [("authorization", authorization), ("content-type", "application/json"), ("idempotency-key", "same")];
    let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    service.handle(Request::new(method, &format!("http://127.0.0.1{target}"), headers, body.to_string().into()))
}

fn invoicexpress(books: &InvoiceXpressSim, line: &str, body: Value) -> Option<Reply> {
    let joiner = if line.contains('?') { '&' } else { '?' };
    call(books, &format!("{line}{joiner}api_key={}", books.settings("")["api_key"].as_str().unwrap()), "", body)
}

fn create(books: &InvoiceXpressSim, prices: &[&str]) -> Option<Reply> {
    let item =
        |price| json!({"name": "A", "description": "B", "unit_price": price, "quantity": 1, "tax": {"name": "IVA23"}});
    let invoice = json!({"date": "15/01/2027", "due_date": "15/01/2027", "sequence_id": 7004, "reference": "in_1",
        "client": {"name": "Rita Exemplo"}, "items": prices.iter().map(item).collect::<Value>()});
    invoicexpress(books, "POST /invoices.json", json!({"invoice": invoice}))
}

fn stripe(stripe: &StripeSim, shop: &Shop, line: &str) -> Value {
    call(stripe, line, &format!("Bearer {}", shop.api_key()), "").unwrap().value()
}

#[test]
fn invoicexpress_cuts_prices_and_rounds_once() {
    let books = InvoiceXpressSim::new(clock(), "oficina");
    create(&books, &["1.029", "1.02", "1.02"]).unwrap();
    let finalise =
        || invoicexpress(&books, "PUT /invoices/9001/change-state.json", json!({"invoice": {"state": "finalized"}}));
    assert_eq!([finalise().unwrap().status, finalise().unwrap().status], [200, 422]);
    let held = &books.documents_for("in_1")[0];
    assert_eq!((held.total, held.tax, held.number.as_deref()), (376, 70, Some("FT WEB/1")));
    assert_eq!([books.changed_documents().len(), books.changed_documents().len()], [1, 0]);
}

#[test]
fn a_late_request_lands_later_and_the_search_lags_behind_it() {
    let clock = clock();
    let books = InvoiceXpressSim::new(clock.clone(), "oficina");
    books.set_quirks(Quirks { search_lag: Duration::from_secs(15), ..Quirks::default() });
    books.faults().add(Fault::writes(Effect::LandLate(Duration::from_secs(10))).times(1));
    assert!(create(&books, &["10"]).is_none());
    for expected in [(0, 0), (1, 0), (1, 0), (1, 1)] {
        let found = invoicexpress(&books, "GET /invoices.json?reference=in_1", Value::Null).unwrap().value();
        assert_eq!((books.documents().len(), found["invoices"].as_array().unwrap().len()), expected);
        clock.advance(Duration::from_secs(10));
    }
}

#[test]
fn a_fault_skips_then_strikes_as_often_as_told() {
    let books = InvoiceXpressSim::new(clock(), "oficina");
    books.faults().add(Fault::on(Operation::Create, Effect::DoThenStatus(502)).containing("in_1").skip(1).times(2));
    assert_eq!([(); 4].map(|()| create(&books, &["10"]).unwrap().status), [201, 502, 502, 201]);
    assert_eq!((books.documents().len(), books.faults().calls(Operation::Create)), (4, 4));
}

#[test]
fn a_lost_reply_breaks_the_connection() {
    let ecb = Ecb::new(clock());
    let server = serve(ecb.clone()).unwrap();
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    ecb.faults().add(Fault::any(Effect::LoseReply).times(1));
    assert!(agent.get(server.url()).call().is_err());
    let file = agent.get(server.url()).call().unwrap().body_mut().read_to_string().unwrap();
    let rate = ecb.rate_before("usd", date(2027, 1, 15)).unwrap();
    assert!(file.contains(&format!(r#"<Cube><Cube time="2027-01-14"><Cube currency="USD" rate="{rate}"/>"#)));
}

#[test]
fn toconline_keeps_or_rebuilds_a_gross_price() {
    for (rebuilds_gross, total) in [(false, 1500), (true, 1501)] {
        let books = TocOnlineSim::new(clock(), "atelier");
        books.set_quirks(Quirks { rebuilds_gross, ..Quirks::default() });
        let basic = format!("Basic {}", BASE64_STANDARD.encode("cliente-atelier:segredo-atelier-0"));
        let form = format!("grant_type=authorization_code&code={}", books.authorise_by_hand());
        let token = call(&books, "POST /oauth/token", &basic, form).unwrap().value();
        let bearer = format!("Bearer {}", token["access_token"].as_str().unwrap());
        let send = |method: &str, kind: &str, attributes: Value| {
            let body = json!({"data": {"type": kind, "id": "9001", "attributes": attributes}});
            assert_eq!(call(&books, &format!("{method} /api/{kind}"), &bearer, body).unwrap().status, 200);
        };
        send("POST", "services", json!({"type": "Service", "item_code": "A"}));
        send("POST", "commercial_sales_documents", json!({"document_type": "FR", "vat_included_prices": true}));
        send(
            "POST",
            "commercial_sales_document_lines",
            json!({"document_id": 9001, "item_id": 57, "quantity": 1, "unit_price": 15}),
        );
        send("PATCH", "commercial_sales_documents", json!({"status": 1}));
        assert_eq!(books.documents()[0].total, total);
        let list =
            |filter: &str| call(&books, &format!("GET /api/commercial_sales_documents?filter={filter}"), &bearer, "");
        let found =
            list("\"documents.date>='2027-01-15'::date AND documents.date<'2027-02-01'::date\"").unwrap().value();
        assert_eq!(found["data"][0]["attributes"]["document_no"], "FR OUTRA/1");
        assert_eq!(list("\"documents.date>'2027-01-15'::date\"").unwrap().value()["data"], json!([]));
        books.expire_tokens();
        assert_eq!(list("").unwrap().status, 401);
    }
}

#[test]
fn stripe_signs_as_documented() {
    let header =
        sign(r#"{"id":"evt_test","object":"event"}"#, "whsec_example", "2027-01-01T00:00:00Z".parse().unwrap());
    assert_eq!(header, "t=1798761600,v1=a06227904c6d073c62f540f8435dfffc1497f4d3603f6f8f37f6700e0d756051");
}

#[test]
fn stripe_rounds_per_line_or_sums_first() {
    let shop = StripeSim::new(clock()).shop("loja");
    let spec = SaleSpec::of([LineSpec::new("A", 50), LineSpec::new("B", 50)]);
    assert_eq!([shop.invoice(&spec).tax, shop.checkout(&spec.sum_first()).tax], [24, 23]);
    let inclusive = LineSpec::new("A", 11_000).discount(1000).tax(TaxSpec::new("21", "ES").inclusive());
    let sale = shop.payment_intent(&SaleSpec::of([inclusive]));
    assert_eq!((sale.total, sale.tax), (10_000, 1736));
}

#[test]
fn stripe_pages_and_expands() {
    let sim = StripeSim::new(clock());
    let shop = sim.shop("loja");
    let get = |target: String| stripe(&sim, &shop, &format!("GET /v1/{target}"));
    let spec = SaleSpec::of(vec![LineSpec::new("A", 100); 12]);
    let invoice = shop.invoice(&spec);
    let checkout = shop.checkout(&spec);
    let embedded = get(format!("invoices/{}", invoice.id))["lines"].take();
    assert_eq!(embedded["has_more"], true);
    let rest =
        get(format!("invoices/{}/lines?starting_after={}", invoice.id, embedded["data"][9]["id"].as_str().unwrap()));
    assert_eq!(rest["data"].as_array().unwrap().len(), 2);
    let payments =
        get(format!("invoice_payments?invoice={}&expand[]=data.payment.payment_intent.latest_charge", invoice.id));
    assert_eq!(payments["data"][0]["payment"]["payment_intent"]["latest_charge"]["amount"], 1476);
    let session = get(format!("checkout/sessions?payment_intent={}", checkout.id))["data"][0]["id"].take();
    let line =
        |query| get(format!("checkout/sessions/{}/line_items?{query}", session.as_str().unwrap()))["data"][0].take();
    assert_eq!((line("").get("taxes"), &line("expand[]=data.taxes")["taxes"][0]["amount"]), (None, &json!(23)));
}

#[test]
fn a_payout_is_the_net_of_its_transactions() {
    let sim = StripeSim::new(clock());
    let shop = sim.shop("loja");
    let sale = shop.pay(&shop.pay_part(&shop.open_invoice(&SaleSpec::new()), 230));
    shop.refund_with_credit_note(&sale, &[(0, 123)]);
    shop.fail_refund(&shop.refund(&sale, 100).id);
    let payout = shop.payout().id;
    assert_eq!(shop.object(&payout)["amount"], 1230 - 28 - 40 - 123);
    let moved = stripe(&sim, &shop, &format!("GET /v1/balance_transactions?payout={payout}"))["data"].take();
    let nets: Vec<_> = moved.as_array().unwrap().iter().map(|entry| entry["net"].as_i64().unwrap()).collect();
    assert_eq!((nets.len(), nets.iter().sum::<i64>()), (6, 0));
}

#[test]
fn a_subscription_recovers_prorates_and_replays_a_write() {
    let sim = StripeSim::new(clock());
    let shop = sim.shop("loja");
    let id = shop.subscribe_through_checkout(&SaleSpec::new()).subscription.unwrap();
    let failed = shop.fail_renewal(&id);
    assert_eq!(shop.object(&id)["status"], "past_due");
    shop.pay(&failed);
    assert_eq!(shop.object(&id)["status"], "active");
    assert_eq!(shop.change_plan(&id, LineSpec::new("Pro", 3000)).total, 2460);
    shop.take_events();
    let cancel = |flag: bool| stripe(&sim, &shop, &format!("POST /v1/subscriptions/{id}?cancel_at_period_end={flag}"));
    assert_eq!(cancel(true), cancel(true));
    assert_eq!((&cancel(false)["error"]["type"], shop.take_events().len()), (&json!("idempotency_error"), 1));
    shop.new_key(&["subscription_write"]);
    assert!(cancel(true)["error"]["message"].as_str().unwrap().contains("rak_subscription_write"));
}
