//! Running for years: a full disk, pruning, a company that leaves, metrics, `doctor` and systemd.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use faturista::actions::decisions;
use faturista::actions::doctor::{self, Check};
use faturista::actions::{keys, offboarding, tokens};
use faturista::app::Config;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{BuyerCorrection, Decisions};
use faturista::sandbox::{Effect, Fault, LineSpec, Reply, SaleSpec, Service};
use faturista::store::billing::events;
use faturista::store::database::backup;
use faturista::web::{Server, State};
use rusqlite::Connection;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::process::{Program, serve};
use crate::world::{ACTOR, DAY, HOUR, Provider, START, World, holds, on_both_providers, request};

#[test]
fn on_a_full_disk_webhooks_get_503_nothing_is_corrupted_and_work_resumes() {
    on_both_providers(json!({}), |world, seller| {
        world.run_for(HOUR);
        world.app.store.fill_disk(true).unwrap();
        let (mut sales, mut refused) = (Vec::new(), Vec::new());
        while refused.len() < 3 {
            assert!(sales.len() < 500, "the disk never filled");
            let sale = seller.shop.invoice(&SaleSpec::new());
            let event = sale.event("invoice.paid").clone();
            let status = world.post_event(seller, event.body.as_bytes());
            let company = world.company(seller).id;
            let is_stored = world.read(|db| events::find(db, company, &event.id)).is_some();
            assert_eq!(status, if is_stored { 200 } else { 503 });
            refused.extend((!is_stored).then_some(event));
            sales.push(sale);
            // Jobs fail at whichever of their writes needs a new page.
            (0..4).for_each(|_| drop(world.step()));
        }
        // Long enough to use up every attempt, if a full disk counted as one.
        for _ in 0..40 {
            world.clock.advance(HOUR / 4);
            world.app.store.write(faturista::queue::recover).ok();
            (0..sales.len()).for_each(|_| drop(world.step()));
        }
        let health = world.get("/healthz");
        assert_eq!(health.status, 503);
        assert!(health.text().contains("disk"));

        world.app.store.fill_disk(false).unwrap();
        assert_eq!(world.get("/healthz").status, 200);
        world.app.store.write(faturista::queue::recover).unwrap();
        world.process(seller, &refused);
        world.run_for(HOUR);
        backup::verify(&world.app.store).unwrap();
        for sale in &sales {
            assert_eq!(
                world.sale(seller, &sale.id).status(),
                SaleStatus::Issued,
                "{:?}",
                world.reasons(seller, &sale.id)
            );
        }
        assert_eq!(seller.books.documents().len(), sales.len());
    });
}

#[test]
fn old_events_are_pruned_except_those_still_waiting_and_each_companys_last() {
    let world = World::with(START, Config { event_days: 31, backups_kept: 0, ..Config::default() });
    let seller = world.invoicexpress("oficina");
    let sales = [(); 3].map(|()| seller.shop.invoice(&SaleSpec::new()));
    let [done, waiting, last] = sales.each_ref().map(|sale| sale.event("invoice.paid"));
    let company = world.company(&seller).id;
    world
        .app
        .store
        .write(|db| {
            (0..1200).try_for_each(|n| {
                let event = events::NewEvent {
                    company_id: company,
                    stripe_id: format!("evt_{n}"),
                    kind: "unused".into(),
                    job_kind: None,
                    subject: String::new(),
                    created_at: db.now,
                    paid_at: None,
                };
                events::insert(db, &event, false).map(drop)
            })
        })
        .unwrap();
    world.process(&seller, [done]);
    world.apply(&seller, json!({"active": false, "stripe": {"api_key": ""}})).unwrap();
    world.deliver(&seller, [waiting, last]);
    let finished = "DELETE FROM jobs WHERE subject = ?1";
    Connection::open(world.location.database()).unwrap().execute(finished, [&sales[2].id]).unwrap();
    let kept = || {
        ["evt_0", "evt_1199", &done.id, &waiting.id, &last.id]
            .map(|id| world.read(|db| events::find(db, company, id)).is_some())
    };

    world.run_for(DAY * 30);
    assert_eq!(kept(), [true; 5]);
    world.run_for(DAY * 3);
    assert_eq!(kept(), [false, false, false, true, true]);
    assert_eq!(world.report(&seller, &sales[0].id).documents.len(), 1);
}

#[test]
fn an_export_has_the_companys_records_and_nothing_of_another_or_secret() {
    let world = World::new();
    let (seller, other) = (world.invoicexpress("oficina"), world.toconline("padaria"));
    let (sale, others) = (seller.shop.invoice(&SaleSpec::new()), other.shop.invoice(&SaleSpec::new()));
    world.process(&seller, &sale.events);
    world.process(&other, &others.events);
    let mut bytes = Vec::new();
    assert_eq!(offboarding::export(&world.app, ACTOR, &world.company(&seller), &mut bytes).unwrap(), 1);

    let export: Value = serde_json::from_slice(&bytes).unwrap();
    let document = &export["sales"][0]["documents"][0];
    assert_eq!((&document["number"], &document["series"]), (&json!(seller.document(&sale.id).number), &json!("WEB")));
    assert!(export["sales"][0]["timeline"].as_array().unwrap().iter().any(|entry| entry["code"] == "issued"));
    assert!(
        export["claims"].as_array().unwrap().contains(&json!({"payment": sale.payment_intents[0], "sale": sale.id}))
    );
    assert_eq!(export["settings_history"][0]["settings"], export["company"]);
    assert_eq!(export["audit"][0]["at"], "2027-03-10T10:00:00.000Z");
    for absent in [others.id, other.slug, seller.shop.api_key(), seller.shop.webhook_secret()] {
        assert!(!holds(&bytes, absent.as_bytes()), "{absent}");
    }
}

#[test]
fn erasing_a_company_leaves_no_trace_of_its_secrets_in_the_files_and_keeps_its_records() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, json!({}));
    let other = world.invoicexpress("padaria");
    let issued = seller.shop.invoice(&SaleSpec::new());
    let stuck = seller.shop.invoice(&SaleSpec::of([LineSpec::new("Sem imposto", 1000).untaxed()]));
    world.process(&seller, issued.events.iter().chain(&stuck.events));
    let buyer = Some(BuyerCorrection { name: Some("Maria Exemplo".into()), ..BuyerCorrection::default() });
    let decisions = Decisions { buyer, ..Decisions::default() };
    decisions::decide(&world.app, ACTOR, world.sale(&seller, &stuck.id).id, None, decisions, true).unwrap();

    let token = tokens::create(&world.app, ACTOR, world.company(&seller).id, "loja", false).unwrap();
    let (company, database) = (world.company(&seller).id, Connection::open(world.location.database()).unwrap());
    let sources = [
        "secrets_sealed FROM companies WHERE id",
        "hash_key_sealed FROM companies WHERE id",
        "value_sealed FROM adapter_cache WHERE company_id",
        "correction_sealed FROM buyer_corrections WHERE company_id",
        "decisions_sealed FROM sales WHERE decisions_sealed IS NOT NULL AND company_id",
        "email_hash FROM sales WHERE company_id",
    ];
    let read = |source| database.query_row(&format!("SELECT {source} = ?1"), [company], |row| row.get(0)).unwrap();
    let secrets: [Vec<u8>; 6] = sources.map(read);
    offboarding::erase(&world.app, ACTOR, company).unwrap();
    let files = ["db", "db-wal"].map(|end| fs::read(world.location.database().with_extension(end)).unwrap()).concat();
    assert_eq!(secrets.map(|secret| holds(&files, &secret)), [false; 6]);

    assert!(world.read(|db| faturista::store::access::tokens::by_secret(db, token.expose())).is_none());
    let settings = world.company(&seller).settings.clone();
    assert!(!settings.active && !settings.provider.unwrap().has_credentials());
    assert_eq!(world.report(&seller, &issued.id).documents.len(), 1);
    assert_eq!(world.post_event(&seller, issued.events[0].body.as_bytes()), 400);
    let (calls, sale) = (seller.books.faults().total_calls(), other.shop.invoice(&SaleSpec::new()));
    world.process(&other, &sale.events);
    world.run_for(DAY);
    assert_eq!(seller.books.faults().total_calls(), calls);
    assert_eq!(world.sale(&other, &sale.id).status(), SaleStatus::Issued);
}

#[test]
fn metrics_are_served_only_on_their_own_address() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.process(&seller, &seller.shop.invoice(&SaleSpec::of([LineSpec::new("Sem imposto", 1000).untaxed()])).events);
    world.deliver(&seller, [seller.shop.invoice(&SaleSpec::new()).event("invoice.paid")]);
    world.clock.advance(Duration::from_secs(42));

    let loopback = || TcpListener::bind("127.0.0.1:0").unwrap();
    let public = Server::start(State::new(world.app.clone(), None).unwrap(), loopback(), false).unwrap();
    let private = public.serve_metrics(loopback()).unwrap();
    let ask =
        |method, server: &Server, path: &str| request(method, &format!("http://{}{path}", server.address), &[], b"");
    assert_eq!(ask("POST", &public, "/webhooks/stripe/oficina").status, 400);
    assert_eq!((ask("GET", &public, "/metrics").status, ask("GET", &private, "/").status), (303, 404));
    let text = ask("GET", &private, "/metrics").text();
    for line in [
        r#"faturista_webhooks_total{status="400"} 1"#,
        r#"faturista_jobs{state="due"} 1"#,
        "faturista_queue_age_seconds 42",
        r#"faturista_documents_today{company="oficina",type="FR"} 1"#,
        r#"faturista_sales_in_review{company="oficina"} 1"#,
        &format!(
            r#"faturista_outbound_calls_total{{company="oficina",service="provider",outcome="ok"}} {}"#,
            seller.books.faults().total_calls()
        ),
    ] {
        assert!(text.lines().any(|found| found == line), "{line} is not in\n{text}");
    }
}

#[test]
fn doctor_names_each_fault_with_its_cure_until_it_is_mended() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let world = World::with(START, Config { listen: listener.local_addr().unwrap().to_string(), ..Config::default() });
    let _server = Server::start(State::new(world.app.clone(), None).unwrap(), listener, false).unwrap();
    let seller = world.invoicexpress("oficina");
    let set_drift = |drift: Duration| {
        let date = (world.clock.now() + drift).strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        let answer = Reply { status: 401, headers: vec![("Date".into(), date)], body: Vec::new() };
        world.stripe.faults().add(Fault::any(Effect::Answer(answer)).times(1));
    };
    let faults = || -> Vec<Check> {
        // The free space is the machine's, and not this test's to set.
        doctor::examine(Ok(world.app.clone())).into_iter().filter(|check| !check.ok && check.name != "disk").collect()
    };
    world.clock.advance(DAY * 2);
    set_drift(Duration::from_secs(400));
    seller.books.change_credentials();
    let cures = ["faturista key show", "start it", "timedatectl", "FATURISTA_DOMAIN", "the company's settings"];
    let found = faults();
    assert!(
        found.len() == cures.len() && found.iter().zip(cures).all(|(it, cure)| it.detail.contains(cure)),
        "{found:#?}"
    );

    keys::check_copy(&world.app.store, ACTOR, &fs::read(&world.location.key_file).unwrap()).unwrap();
    world.apply(&seller, json!({})).unwrap();
    world.run_due();
    set_drift(Duration::ZERO);
    assert_eq!(faults().into_iter().map(|check| check.name).collect::<Vec<_>>(), ["public address"]);
}

#[test]
fn doctor_creates_nothing_and_reports_a_missing_key_to_scripts() {
    let program = Program::new();
    assert!(program.run(&["doctor"]).is_err() && !program.location().data_dir.exists());
    program.create_database();
    fs::remove_file(program.location().key_file).unwrap();
    let output = program.command(&["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["ok"], &report["checks"][0]["name"]),
        (Some(1), &json!(false), &json!("key"))
    );
}

#[test]
fn systemd_hears_of_readiness_health_and_a_clean_stop() {
    let program = Program::new();
    let path = program.folder.path().join("notify");
    let systemd = UnixDatagram::bind(&path).unwrap();
    systemd.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut messages = std::iter::from_fn(|| {
        let mut message = [0; 64];
        systemd.recv(&mut message).ok().map(|length| String::from_utf8_lossy(&message[..length]).trim().to_owned())
    });
    // systemd names the process that is to feed the watchdog, and only a shell knows the number beforehand.
    let product = program.command(&[]);
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", "WATCHDOG_PID=$$ exec \"$0\" serve"]).arg(product.get_program()).current_dir(&program.folder);
    shell.env_clear().envs(product.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let (mut server, _) = serve(shell.env("NOTIFY_SOCKET", &path).env("WATCHDOG_USEC", "200000"));

    assert_eq!(messages.by_ref().take(3).collect::<Vec<_>>(), ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]);
    kill_process(Pid::from_child(&server.0), Signal::TERM).unwrap();
    assert!(messages.any(|message| message == "STOPPING=1"));
    drop(systemd);
    assert!(server.0.wait().unwrap().success());
}
