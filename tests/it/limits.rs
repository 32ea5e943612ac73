//! What a flood, a stalled client or an oversized reply may take from the server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use faturista::net::{Cause, Http, Request, Service, Transport};
use faturista::sandbox::{self, Ecb, Effect, Fault, Operation, Reply, SaleSpec, Service as _};
use faturista::store::review::problems::ProblemCode;
use rusqlite::Connection;
use serde_json::Value;

use crate::browser::Browser;
use crate::process::{Program, Running};
use crate::world::{MINUTE, World};

const MEBIBYTE: usize = 1024 * 1024;

fn connect(world: &World) -> TcpStream {
    let connection = TcpStream::connect(world.url("").trim_start_matches("http://")).unwrap();
    connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    connection
}

fn start_post(world: &World, path: &str, length: usize) -> TcpStream {
    let mut connection = connect(world);
    write!(connection, "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n").unwrap();
    connection
}

/// Empty when the server closes the connection without an answer.
fn status(mut connection: TcpStream) -> String {
    let mut start = [0; 12];
    match connection.read_exact(&mut start) {
        Ok(()) => String::from_utf8_lossy(&start[9..]).into_owned(),
        Err(_) => String::new(),
    }
}

#[test]
fn an_unknown_slug_and_a_stranger_are_answered_without_their_body() {
    let world = World::new();
    assert_eq!(status(start_post(&world, "/webhooks/stripe/nobody", MEBIBYTE)), "404");
    assert_eq!(status(start_post(&world, "/webhooks/stripe-connect", MEBIBYTE)), "404");
    assert_eq!(status(start_post(&world, "/account", MEBIBYTE)), "303");
    assert_eq!(status(start_post(&world, "/login", MEBIBYTE)), "413");
}

#[test]
fn only_someone_signed_in_may_send_a_large_form() {
    let world = World::new();
    let many_fields = vec![("a", ""); 2000];
    assert_eq!(Browser::anonymous(&world).post("/login", &many_fields).status, 413);
    assert_eq!(world.get(&format!("/login?{}", "a&".repeat(2000))).status, 414);
    let large = [many_fields, vec![("name", "Ana")]].concat().repeat(20);
    assert_eq!(Browser::administrator(&world).post("/account", &large).status, 303);
}

#[test]
fn unfinished_bodies_give_way_to_a_webhook_of_the_largest_size() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut unfinished = Vec::new();
    for _ in 0..24 {
        let mut connection = start_post(&world, &seller.webhook_path(), 2 * MEBIBYTE);
        connection.write_all(&vec![b' '; 2 * MEBIBYTE - 1]).ok();
        unfinished.push(connection);
    }
    let mut body = seller.shop.invoice(&SaleSpec::new()).event("invoice.paid").body.clone().into_bytes();
    body.resize(2 * MEBIBYTE, b' ');
    // Stripe delivers again after a 503, which it can get while the others' bytes are still arriving.
    assert!((0..3).any(|_| world.post_event(&seller, &body) == 200));

    let mut oldest = unfinished.remove(0);
    oldest.write_all(b" ").ok();
    assert_eq!(status(oldest), "503");
}

#[test]
fn silent_connections_give_way_to_a_webhook() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut silent: Vec<TcpStream> = (0..300).map(|_| start_post(&world, &seller.webhook_path(), 9)).collect();
    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    assert_eq!(status(silent.remove(0)), "", "it is closed, where its time limit would have given a 400");
}

#[test]
fn a_reply_over_the_limit_is_no_answer_and_an_error_page_is_cut_short() {
    let ecb = Ecb::new(World::new().clock);
    let server = sandbox::serve(ecb.clone()).unwrap();
    let http = Http::new(MINUTE);
    let answer_with = |status, length| {
        ecb.faults().add(Fault::any(Effect::Answer(Reply::new(status, "text/html", vec![b'x'; length]))).times(1));
        http.send(Request::new(Service::Ecb, "GET", server.url().parse().unwrap()))
    };
    // More than the replies' whole budget in all, so each must have given its share back.
    for _ in 0..4 {
        assert_eq!(answer_with(200, 8 * MEBIBYTE).unwrap().body.len(), 8 * MEBIBYTE);
    }
    let failure = answer_with(200, 11 * MEBIBYTE).err().expect("a failure");
    assert_eq!((failure.cause, failure.detail.as_str()), (Cause::NoAnswer, "the reply is over 10 MiB"));
    let page = answer_with(403, 11 * MEBIBYTE).unwrap();
    assert_eq!(page.status, 403);
    assert!(page.body.len() < MEBIBYTE);
}

#[test]
fn a_search_reply_too_large_to_parse_is_never_taken_for_an_empty_one() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let padding = r#"{"a":1},"#.repeat(200_000);
    let body = format!(r#"{{"invoices":[],"pagination":{{"total_pages":1}},"padding":[{padding}0]}}"#);
    seller.books.faults().add(Fault::any(Effect::Answer(Reply::new(200, "application/json", body))));
    let failure = world.company(&seller).catalog_within(Duration::ZERO).err().expect("a failure");
    assert!(failure.detail.contains("too large"), "{}", failure.detail);

    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.run_for(3 * MINUTE);
    assert_eq!(world.problems(&seller), [ProblemCode::ProviderUnavailable]);
    assert_eq!(seller.books.faults().calls(Operation::Create), 0);
}

#[test]
fn a_listing_that_nobody_reads_does_not_keep_the_log_from_being_emptied() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let database = Connection::open(world.location.database()).unwrap();
    database.busy_timeout(Duration::from_secs(20)).unwrap();
    let copies = "CREATE TEMP TABLE copies AS
            WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2000)
            SELECT sales.* FROM sales, numbers;
        UPDATE copies SET id = rowid + 1, stripe_id = 'in_copy' || rowid;
        INSERT INTO sales SELECT * FROM copies";
    database.execute_batch(copies).unwrap();

    let program = Program::new();
    let mut command = program.command(&["sales", "list", "--company", "oficina", "--json"]);
    command.env("FATURISTA_DATA_DIR", &world.location.data_dir).stdout(Stdio::piped());
    let mut listing = Running(command.spawn().unwrap());
    let mut output = listing.0.stdout.take().unwrap();
    let mut printed = vec![0];
    output.read_exact(&mut printed).unwrap();

    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let is_blocked: bool = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
    assert!(!is_blocked);
    output.read_to_end(&mut printed).unwrap();
    assert_eq!(serde_json::from_slice::<Vec<Value>>(&printed).unwrap().len(), 2000);
}

#[test]
fn the_health_check_fails_while_commits_do() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.app.store.fail_commits(true);
    assert_eq!(world.post_event(&seller, sale.event("invoice.paid").body.as_bytes()), 503);
    assert_eq!(world.get("/healthz").status, 503);
    world.app.store.fail_commits(false);
    assert_eq!(world.get("/healthz").status, 200);
}
