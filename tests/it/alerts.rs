//! Alerts to the firm and notices to buyers, against a real SMTP listener.

use faturista::actions::{mail, review};
use faturista::app::Config;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::mail::{Security, Smtp};
use faturista::sandbox::{BuyerSpec, Effect, Fault, LineSpec, SaleSpec, TaxSpec};
use faturista::store::access::users::{self, Role, User};
use faturista::store::review::findings::{self, FindingKind, NewFinding};
use faturista::store::{CompanyId, SERVER};
use faturista::vault::Secret;
use faturista::words::{self, Language};
use faturista::work::mailer;
use serde_json::json;

use crate::browser::Browser;
use crate::smtp::{MailServer, Mood, Received};
use crate::world::{ACTOR, DAY, HOUR, MINUTE, Provider, START, Seller, World, refusal, temporary_folder};

const REVIEWER: &str = "rui@example.com";
const BUYER: &str = "rita@example.com";

/// At 10:00 on a Wednesday, with an English-reading reviewer and a Portuguese-reading administrator.
fn firm(buyer_notices: bool) -> (World, Seller, MailServer) {
    let public_url = Some("https://faturas.example.com".parse().unwrap());
    let (world, server) = (World::with(START, Config { public_url, ..Config::default() }), MailServer::start());
    save_user(&world, User::new(ACTOR, "Ana", Role::Administrator));
    save_user(&world, User { language: Language::En, ..User::new(REVIEWER, "Rui", Role::Accountant) });
    mail::save(&world.app, ACTOR, server.settings()).unwrap();
    let settings = json!({"reviewer": REVIEWER, "buyer_notices": buyer_notices});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    world.run_for(5 * MINUTE);
    (world, seller, server)
}

fn save_user(world: &World, user: User) {
    world.app.store.write(|db| users::save(db, &user)).unwrap();
}

fn rita() -> BuyerSpec {
    BuyerSpec::new("Rita Exemplo").email(BUYER)
}

fn sell_unmapped(world: &World, seller: &Seller) {
    let spec = SaleSpec::of([LineSpec::new("Curso", 1000).tax(TaxSpec::new("21", "ES"))]).buyer(rita());
    world.deliver(seller, &seller.shop.invoice(&spec).events);
}

fn open_findings(world: &World, company: CompanyId) -> Vec<FindingKind> {
    world.read(|db| findings::unexplained(db, company)).into_iter().map(|finding| finding.kind).collect()
}

#[track_caller]
fn only(server: &MailServer, to: &str) -> Received {
    let mut received = server.take();
    assert_eq!(received.iter().map(|email| &*email.to).collect::<Vec<_>>(), [to], "{received:#?}");
    println!("{}\n\n{}", received[0].head, received[0].body);
    assert!(!received[0].body.contains('⟦') && !received[0].body.contains("{$"));
    received.remove(0)
}

#[track_caller]
fn silence(server: &MailServer) {
    let received = server.take();
    assert!(received.is_empty(), "{received:#?}");
}

#[test]
fn four_hundred_failures_make_one_message_with_no_buyers_data_and_then_one_digest_a_day() {
    let (world, seller, server) = firm(false);
    (0..400).for_each(|_| sell_unmapped(&world, &seller));
    world.run_for(10 * MINUTE);
    let alert = only(&server, REVIEWER);
    assert!(alert.head.contains("Subject: oficina Exemplo, Lda: VAT without a rule\n"));
    for expected in ["400 sales", "Due today", "https://faturas.example.com/"] {
        assert!(alert.body.contains(expected), "{expected}");
    }
    assert!(!format!("{alert:?}").to_lowercase().contains("rita"));

    world.run_for(21 * HOUR);
    silence(&server);
    world.run_for(HOUR);
    assert!(only(&server, REVIEWER).head.contains("Daily digest: 400 items"));
    world.run_for(12 * HOUR);
    silence(&server);
}

#[test]
fn a_second_sale_with_the_same_cause_is_mailed_at_once_when_the_first_was_settled() {
    let (world, seller, server) = firm(false);
    for index in 0..2 {
        sell_unmapped(&world, &seller);
        world.run_for(10 * MINUTE);
        assert!(only(&server, REVIEWER).body.contains("1 sale"));
        review::exclude(&world.app, ACTOR, world.sales(&seller)[index].id, None, "Teste").unwrap();
    }
}

#[test]
fn sales_that_join_a_waiting_one_are_mailed_together_once_an_hour() {
    let (world, seller, server) = firm(false);
    sell_unmapped(&world, &seller);
    world.run_for(10 * MINUTE);
    only(&server, REVIEWER);
    for _ in 0..4 {
        sell_unmapped(&world, &seller);
        world.run_for(10 * MINUTE);
    }
    silence(&server);
    world.run_for(20 * MINUTE);
    assert!(only(&server, REVIEWER).body.contains("5 sales"));

    // Neither settling one nor retrying the others is news.
    review::exclude(&world.app, ACTOR, world.sales(&seller)[4].id, None, "Teste").unwrap();
    review::retry_all(&world.app, ACTOR, world.company(&seller).id, |_| true).unwrap();
    world.run_for(8 * HOUR);
    silence(&server);
}

#[test]
fn each_sale_is_mailed_on_its_own_last_legal_day() {
    let (world, seller, server) = firm(false);
    for _ in 0..2 {
        sell_unmapped(&world, &seller);
        world.run_for(DAY);
    }
    for eve in ["2027-03-16T23:00:00Z", "2027-03-17T23:00:00Z"] {
        world.clock.advance_to(eve.parse().unwrap());
        world.run_for(30 * MINUTE);
        server.take();
        world.run_for(HOUR);
        assert!(only(&server, REVIEWER).body.contains("This needs you today"));
    }
}

#[test]
fn the_mail_gives_the_deadline_that_the_console_shows() {
    let (world, seller, server) = firm(false);
    sell_unmapped(&world, &seller);
    for (day, deadline) in [
        ("2027-03-10", "Due today"),
        ("2027-03-11", "Late · limit 17/03/2027"),
        ("2027-03-18", "Past the fifth working day"),
        ("2027-04-01", "Crosses into another month"),
    ] {
        world.clock.advance_to(format!("{day}T11:00:00Z").parse().unwrap());
        world.run_for(10 * MINUTE);
        let mailed = server.take().into_iter().rfind(|email| email.to == REVIEWER).unwrap().body;
        assert!(mailed.contains(deadline), "{mailed}");
        let reader = Browser::signed_in(&world, &format!("{day}@example.com"), Role::Reader, None);
        assert!(reader.page("/").contains(deadline), "{deadline}");
    }
}

#[test]
fn nothing_open_means_no_mail() {
    let (world, seller, server) = firm(false);
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.run_for(DAY);
    silence(&server);
}

#[test]
fn a_draft_is_urgent_only_on_its_last_legal_day() {
    let (world, seller, server) = firm(false);
    world.apply(&seller, json!({"reviewer": REVIEWER, "document": {"finalize": false}})).unwrap();
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    silence(&server);
    world.clock.advance_to("2027-03-16T09:00:00Z".parse().unwrap());
    world.run_for(14 * HOUR);
    assert!(only(&server, REVIEWER).head.contains("Daily digest"));
    world.run_for(2 * HOUR);
    assert!(only(&server, REVIEWER).body.contains("limit 17/03/2027"));
}

#[test]
fn a_blip_is_not_mailed_and_an_outage_is_mailed_once_even_across_a_restart() {
    let (mut world, seller, server) = firm(false);
    let break_down = |world: &World, time| {
        seller.books.faults().add(Fault::any(Effect::Status(503)));
        world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
        world.run_for(time);
    };
    break_down(&world, 6 * MINUTE);
    assert!(!world.problems(&seller).is_empty());
    seller.books.faults().clear();
    world.run_for(HOUR);
    silence(&server);

    break_down(&world, 25 * MINUTE);
    only(&server, REVIEWER);
    world.restart();
    world.run_for(8 * HOUR);
    silence(&server);
}

#[test]
fn administrators_hear_of_the_server_and_of_a_company_whose_reviewer_has_left() {
    let (world, seller, server) = firm(false);
    let args = words::args([("job", &"backup"), ("object", &"")]);
    let (kind, day) = (FindingKind::JobFailed, world.company(&seller).today());
    let finding = NewFinding { company_id: SERVER, kind, subject: "example", sale_id: None, day, document: None, args };
    world.app.store.write(|db| findings::open(db, &finding)).unwrap();
    world.run_for(10 * MINUTE);
    assert!(only(&server, ACTOR).body.contains("O servidor\n- Tarefa a falhar"));

    save_user(&world, User { disabled: true, ..User::new(REVIEWER, "Rui", Role::Accountant) });
    sell_unmapped(&world, &seller);
    world.run_for(10 * MINUTE);
    let alert = only(&server, ACTOR);
    assert!(alert.body.contains("1 venda") && !alert.body.contains("O servidor"));
}

#[test]
fn a_mail_failure_holds_up_no_document_shows_in_the_queue_and_closes_itself() {
    for (mood, kind) in [(Mood::Down, FindingKind::MailFailed), (Mood::Refusing(550), FindingKind::AlertUndelivered)] {
        let (world, seller, server) = firm(false);
        server.set(mood);
        sell_unmapped(&world, &seller);
        world.run_for(10 * MINUTE);
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.process(&seller, &sale.events);
        assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Issued);
        assert!(open_findings(&world, SERVER).contains(&kind));

        server.set(Mood::Willing);
        world.run_for(HOUR);
        assert_eq!(server.take().iter().filter(|email| email.to == REVIEWER).count(), 1);
        assert!(!open_findings(&world, SERVER).contains(&kind));
    }
}

#[test]
fn settings_need_encryption_off_this_machine_and_a_password_stays_with_its_server() {
    let (world, _, server) = firm(false);
    let (usual, blank) = (server.settings(), Secret::default());
    let save = |smtp| mail::save(&world.app, ACTOR, smtp);
    for (smtp, code) in [
        (Smtp { host: "smtp.example.com".into(), ..usual.clone() }, "smtp_unencrypted"),
        (Smtp { host: "localhost:25".into(), ..usual.clone() }, "smtp_host_invalid"),
        (Smtp { from: "a@example.com\r\nBcc: b@example.com".into(), ..usual.clone() }, "smtp_from_invalid"),
        (Smtp { host: "localhost".into(), password: blank.clone(), ..usual.clone() }, "smtp_login_incomplete"),
    ] {
        assert_eq!(refusal(save(smtp)), code);
    }
    let test = || mail::send_test(&world.app, ACTOR, Language::Pt);
    save(Smtp { host: " 127.0.0.1 ".into(), password: blank, ..usual.clone() }).unwrap();
    test().unwrap();
    assert!(only(&server, ACTOR).body.contains("O e-mail funciona"));

    // This server offers no encryption, so nothing may be sent to it once that is required.
    let wrong = Smtp { password: Secret::new("errada"), ..usual.clone() };
    for smtp in
        [Smtp { security: Security::Starttls, ..usual.clone() }, Smtp { security: Security::Tls, ..usual }, wrong]
    {
        save(smtp).unwrap();
        assert_eq!(refusal(test()), "smtp_failed");
    }
    silence(&server);
    mail::turn_off(&world.app, ACTOR).unwrap();
    assert!(world.read(mailer::settings).is_none());
}

#[test]
fn a_message_goes_over_starttls_and_over_tls_but_only_to_a_trusted_certificate() {
    for security in [Security::Starttls, Security::Tls] {
        let server = MailServer::with(security);
        let folder = temporary_folder();
        let root = folder.path().join("root.pem");
        let send = |smtp_root, smtp| {
            let world = World::with(START, Config { smtp_root, ..Config::default() });
            mail::save(&world.app, ACTOR, smtp).unwrap();
            mail::send_test(&world.app, ACTOR, Language::En).map_err(|error| error.to_string())
        };
        assert!(send(Some(root.clone()), server.settings()).unwrap_err().contains("cannot read the certificate"));
        std::fs::write(&root, &server.certificate).unwrap();
        assert!(send(None, server.settings()).unwrap_err().contains("invalid peer certificate"));
        let other_name = Smtp { host: "localhost".into(), ..server.settings() };
        assert!(send(Some(root.clone()), other_name).unwrap_err().contains("not valid for name"));
        silence(&server);

        send(Some(root), server.settings()).unwrap();
        assert!(only(&server, ACTOR).body.contains("Mail works"));
    }
}

#[test]
fn microsofts_refusal_of_a_password_names_the_cure() {
    let (world, _, server) = firm(false);
    for (reply, code) in [
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled", "smtp_microsoft_login"),
        ("550 5.7.30 Basic authentication is not supported for Client Submission", "smtp_microsoft_login"),
        ("535 5.7.8 wrong password", "smtp_failed"),
    ] {
        server.set(Mood::RefusingLogins(reply));
        assert_eq!(refusal(mail::send_test(&world.app, ACTOR, Language::En)), code);
    }
}

fn subscribe(world: &World, seller: &Seller, buyer: BuyerSpec) -> String {
    let first = seller.shop.subscribe(&SaleSpec::new().buyer(buyer));
    world.process(seller, &first.events);
    first.subscription.unwrap()
}

#[test]
fn a_buyer_is_told_once_per_invoice_with_stripes_link_and_only_if_the_company_asked() {
    let (world, seller, server) = firm(true);
    let id = subscribe(&world, &seller, rita());
    let renewal = seller.shop.renew_requiring_action(&id);
    for event in &renewal.events {
        world.process(&seller, [event]);
    }
    let notice = only(&server, BUYER);
    let link = seller.shop.object(&renewal.id)["hosted_invoice_url"].as_str().unwrap().to_owned();
    assert!(notice.body.contains(&link) && notice.body.contains("confirme o pagamento"));
    assert!(notice.head.contains("oficina Exemplo, Lda"));
    assert!(!world.holds_in_the_clear(BUYER));

    let abroad = subscribe(
        &world,
        &seller,
        BuyerSpec::new("Sam Example").email("sam@example.com").address("IE", "D02", "Dublin"),
    );
    world.process(&seller, &seller.shop.fail_renewal(&abroad).events);
    assert!(only(&server, "sam@example.com").body.contains("did not go through"));

    let (settled, cancelled) = (seller.shop.fail_renewal(&id), seller.shop.fail_renewal(&abroad));
    seller.shop.pay(&settled);
    seller.shop.cancel_subscription(&abroad);
    world.process(&seller, settled.events.iter().chain(&cancelled.events));
    world.apply(&seller, json!({"reviewer": REVIEWER})).unwrap();
    world.process(&seller, &seller.shop.fail_renewal(&id).events);
    silence(&server);
}

#[test]
fn a_notice_waits_out_an_outage_and_is_never_repeated_after_a_lost_reply() {
    let (world, seller, server) = firm(true);
    let (id, company) = (subscribe(&world, &seller, rita()), world.company(&seller).id);
    let mut renewal = seller.shop.renew_requiring_action(&id);
    let second_event = renewal.event("invoice.payment_action_required").clone();
    renewal.events.retain(|event| event.kind != second_event.kind);
    for mood in [Mood::Down, Mood::Refusing(451)] {
        server.set(mood);
        world.process(&seller, &renewal.events);
        silence(&server);
    }
    server.set(Mood::LosingReplies);
    world.run_for(15 * MINUTE);
    only(&server, BUYER);
    server.set(Mood::Willing);
    world.process(&seller, [&second_event]);
    silence(&server);

    assert!(open_findings(&world, company).contains(&FindingKind::BuyerNotReached));
    world.process(&seller, &seller.shop.pay(&renewal).events);
    assert!(!open_findings(&world, company).contains(&FindingKind::BuyerNotReached));
}

#[test]
fn an_old_failure_found_by_an_import_or_a_late_event_is_not_mailed() {
    let (world, _, server) = firm(false);
    let seller = Seller::new(&world, "padaria", Provider::InvoiceXpress, world.stripe.shop("padaria"));
    let id = seller.shop.subscribe(&SaleSpec::new().buyer(rita())).subscription.unwrap();
    let renewal = seller.shop.fail_renewal(&id);
    world.clock.advance(3 * DAY);
    let seller = world.add(seller, json!({"buyer_notices": true}));
    world.process(&seller, &renewal.events);
    assert!(server.take().iter().all(|email| email.to != BUYER));
}

#[test]
fn notices_without_a_mail_server_are_a_finding_until_one_is_set_up() {
    let (world, seller, server) = firm(true);
    mail::turn_off(&world.app, ACTOR).unwrap();
    let id = subscribe(&world, &seller, rita());
    world.process(&seller, &seller.shop.fail_renewal(&id).events);
    assert!(open_findings(&world, SERVER).contains(&FindingKind::MailNotSetUp));
    mail::save(&world.app, ACTOR, server.settings()).unwrap();
    world.run_for(HOUR);
    only(&server, BUYER);
    assert!(!open_findings(&world, SERVER).contains(&FindingKind::MailNotSetUp));
}
