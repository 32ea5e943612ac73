//! What each way of going wrong is reported as.

use std::time::Duration;

use faturista::fiscal::DocumentKind::{FR, FT, RC};
use faturista::fiscal::{Cents, DocumentState, PaymentMethod, Plan};
use faturista::net::Cause;
use faturista::provider::{Addressee, Receipt};
use faturista::sandbox::{Effect, Fault, Operation, Quirks, Reply};
use jiff::ToSpan;
use serde_json::json;

use super::rig::{Rig, TODAY, answer, cause, every_rig, rita};

fn said(status: u16, text: &str) -> Effect {
    answer(status, json!({"errors": [{"error": text}]}))
}

#[test]
fn a_failed_write_has_its_cause_and_is_sent_once() {
    let cases = [
        (Effect::Throttle(7), Cause::Throttled(Some(Duration::from_secs(7)))),
        (Effect::Status(429), Cause::Throttled(None)),
        (said(400, "Já existe um documento com data posterior nesta série"), Cause::DateBehindSeries),
        (said(422, "Vencimento deve ser igual ou posterior à data do documento"), Cause::Refused),
        (said(403, "Sem permissão"), Cause::Refused),
        (Effect::Status(403), Cause::NotSent),
        (Effect::Status(404), Cause::Refused),
        (Effect::Status(302), Cause::NoAnswer),
        (Effect::Status(409), Cause::NoAnswer),
        (said(500, "erro interno"), Cause::NoAnswer),
        (Effect::Status(503), Cause::NoAnswer),
        (Effect::Status(200), Cause::NoAnswer),
        (answer(201, json!({"data": {}, "invoice_receipt": {}})), Cause::NoAnswer),
        (Effect::Drop, Cause::NoAnswer),
    ];
    for rig in every_rig() {
        for (index, (effect, wanted)) in cases.iter().enumerate() {
            rig.once(Operation::Create, effect.clone());
            assert_eq!(cause(rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&rita()))), *wanted, "case {index}");
            assert_eq!(rig.books.faults().calls(Operation::Create), index + 1);
        }
    }
}

#[test]
fn invoicexpress_has_a_spent_quota_under_any_status() {
    let rig = Rig::invoicexpress(Quirks::default());
    let replies = [
        said(422, "Atingiu o limite de criação de documentos para o período"),
        said(500, "You reached the Document Creation Limit"),
        said(200, "Atingiu o limite de criação de documentos"),
        Effect::Answer(Reply::new(403, "text/html", "<p>Document creation limit</p>")),
    ];
    for reply in replies {
        rig.once(Operation::Create, reply);
        assert_eq!(cause(rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&rita()))), Cause::Quota);
    }
}

#[test]
fn a_failed_read_is_never_not_found() {
    for rig in every_rig() {
        let invoice = rig.issue("in_1", &rig.plan(FT));
        let wrong_key = answer(200, json!({"invoice_receipts": []}));
        for effect in [Effect::Status(502), Effect::Status(404), Effect::Status(200), wrong_key, Effect::Drop] {
            rig.books.faults().add(Fault::any(effect));
            assert_eq!(cause(rig.find("in_1", false)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.read(FT, &invoice.id)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.delete_draft(FT, &invoice.id)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.credit_notes(&invoice)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.list(TODAY, TODAY, 1)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.catalog()), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.receipts(&invoice)), Cause::NoAnswer);
            assert_eq!(cause(rig.provider.find_by_number("FT WEB/1")), Cause::NoAnswer);
            rig.books.faults().clear();
        }
    }
}

#[test]
fn after_a_lost_finalise_the_document_itself_tells() {
    for rig in every_rig() {
        for (index, effect) in
            [Effect::LoseReply, Effect::DoThenStatus(500), Effect::DoThenStatus(200)].iter().enumerate()
        {
            let draft = rig.draft(&format!("in_{index}"), &rig.plan(FR));
            rig.once(Operation::Finalise, effect.clone());
            assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NoAnswer);
            assert_eq!(rig.provider.read(FR, &draft.id).unwrap().unwrap().state, DocumentState::Final);
        }
    }
}

#[test]
fn a_date_behind_the_series_is_recognised_at_either_step() {
    for rig in every_rig() {
        rig.issue("in_1", &rig.plan(FR));
        let late = Plan { date: TODAY - 1.day(), ..rig.plan(FR) };
        let draft = rig.draft_for("in_2", &late, Addressee::Buyer(&rita()));
        assert_eq!(draft.is_err(), rig.quirks.date_checked_at_header || rig.is_moloni());
        assert_eq!(cause(draft.and_then(|draft| rig.provider.finalise(&draft))), Cause::DateBehindSeries);
    }
}

#[test]
fn a_spent_quota_or_a_lapsed_licence_is_the_companys_problem() {
    // How Moloni says so is not known.
    for rig in every_rig().filter(|rig| !rig.is_moloni()) {
        rig.books.set_quota_exhausted(true);
        assert_eq!(cause(rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&rita()))), Cause::Quota);
    }
}

#[test]
fn a_refusal_keeps_every_word_but_the_secrets() {
    for rig in every_rig() {
        let settings = rig.books.settings(rig.url);
        let secret = settings.get("api_key").unwrap_or(&settings["client_secret"]).as_str().unwrap();
        let body = json!({"errors": [{"error": "Um"}, format!("Dois {secret}")], "name": ["is taken"]});
        rig.once(Operation::Create, answer(422, body));
        let failure = rig.create("in_1", &rig.plan(FR), Addressee::Buyer(&rita())).unwrap_err();
        assert_eq!(failure.detail, "HTTP 422: Um; Dois [secret]; name is taken");
    }
}

#[test]
fn toconline_refuses_some_receipts_with_a_500_and_we_refuse_a_second_one() {
    let rig = Rig::toconline(Quirks::default());
    let invoice = rig.issue("in_1", &rig.plan(FT));
    let series = rig.catalog.usable_series("WEB", RC).unwrap();
    let receipt =
        Receipt { reference: "pi_1", series, date: TODAY, amount: Cents(1500), method: PaymentMethod::Transfer };
    rig.books.add_series("WEB", false);
    assert_eq!(cause(rig.provider.create_receipt(&invoice, &receipt)), Cause::Refused);
    rig.books.add_series("WEB", true);
    rig.provider.create_receipt(&invoice, &receipt).unwrap();
    assert_eq!(cause(rig.provider.create_receipt(&invoice, &receipt)), Cause::Refused);
    assert_eq!(rig.books.documents().len(), 2);
}

#[test]
fn a_pdf_link_is_followed_only_to_an_allowed_host() {
    let (invoicexpress, toconline) = (Rig::invoicexpress(Quirks::default()), Rig::toconline(Quirks::default()));
    // The bridge has no sockets: a link that is followed to an unknown host is `Unreachable`.
    let cases = [
        ("https", "files.example.com", Cause::Unreachable, Cause::Refused),
        ("https", "app1.toconline.pt", Cause::Unreachable, Cause::Unreachable),
        ("http", "app1.toconline.pt", Cause::Refused, Cause::Refused),
        ("https", "192.0.2.1", Cause::Refused, Cause::Refused),
        ("https", "localhost", Cause::Refused, Cause::Refused),
        ("https", "files.localhost.", Cause::Refused, Cause::Refused),
    ];
    for (scheme, host, at_invoicexpress, at_toconline) in cases {
        invoicexpress.once(Operation::Pdf, answer(200, json!({"output": {"pdfUrl": format!("{scheme}://{host}/1")}})));
        assert_eq!(cause(invoicexpress.provider.pdf(FR, "1")), at_invoicexpress, "{host}");
        let url = json!({"scheme": scheme, "host": host, "port": 443, "path": "/1"});
        toconline.once(Operation::Pdf, answer(200, json!({"data": {"id": "1", "attributes": {"url": url}}})));
        assert_eq!(cause(toconline.provider.pdf(FR, "1")), at_toconline, "{host}");
    }
    let invoice = toconline.issue("in_1", &toconline.plan(FR));
    let page = Effect::Answer(Reply::new(200, "text/html", "<html>"));
    toconline.books.faults().add(Fault::any(page).containing("public-file"));
    assert_eq!(cause(toconline.provider.pdf(FR, &invoice.id)), Cause::NoAnswer);
}
