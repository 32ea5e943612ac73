//! What a flood, a stalled client or an oversized reply may take from the server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use faturista::limits::MEBIBYTE;
use faturista::net::{Cause, Http, Request, Service, Transport};
use faturista::sandbox::{self, Ecb, Effect, Fault, Operation, Reply, SaleSpec, Service as _};
use faturista::store::review::problems::ProblemCode;
use faturista::web::{Server, State};
use rusqlite::Connection;
use rustls::{ClientConnection, StreamOwned};
use serde_json::Value;

use crate::browser::{Browser, hidden_fields};
use crate::certificate::Certificate;
use crate::process::{Program, Running, eventually, free_port, serve};
use crate::world::{MINUTE, World, request};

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
fn status(mut connection: impl Read) -> String {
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
    let mut silent: Vec<TcpStream> = (0..200).map(|_| start_post(&world, &seller.webhook_path(), 9)).collect();
    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    assert_eq!(status(silent.remove(0)), "", "it is closed, where its time limit would have given a 400");
}

#[test]
fn over_https_too_a_crowd_keeps_no_connection_open() {
    let world = World::new();
    let certificate = Certificate::generate();
    let plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let https = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = https.local_addr().unwrap();
    let state = State::new(world.app.clone(), None).unwrap();
    let _server = Server::start_with_https(state, plain, Some((https, certificate.server())), false).unwrap();
    let send = |text: &str| {
        let tls = ClientConnection::new(certificate.client(), address.ip().into()).unwrap();
        let mut connection = StreamOwned::new(tls, TcpStream::connect(address).unwrap());
        connection.write_all(text.as_bytes()).unwrap();
        connection
    };
    let unfinished = "POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n";
    let oldest = send(unfinished);
    let mut crowd = Vec::new();
    eventually(|| {
        crowd.extend((0..100).map(|_| send(unfinished)));
        let mut answer = [0; 1024];
        let length = send("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n").read(&mut answer).unwrap();
        String::from_utf8_lossy(&answer[..length]).contains("connection: close").then_some(())
    });
    assert_eq!(status(oldest), "");
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_of_password_hashes_is_given_back() {
    let program = Program::new();
    let listen = format!("127.0.0.1:{}", free_port());
    let (server, _) = serve(program.command(&["serve"]).env("FATURISTA_LISTEN", &listen));
    let url = format!("http://{listen}/login");
    let cookie = format!("faturista={}", "0".repeat(64));
    let (_, csrf) = hidden_fields(&request("GET", &url, &[("cookie", &cookie)], b"").text()).remove(0);
    let guess = |number: usize| {
        let form = format!("csrf={csrf}&email=pessoa{number}@example.com&current=palavra+errada");
        assert_eq!(request("POST", &url, &[("cookie", &cookie)], form.as_bytes()).status, 422);
    };
    std::thread::scope(|scope| {
        for number in 0..12 {
            scope.spawn(move || guess(number));
        }
    });
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.0.id())).unwrap();
    let held = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let kibibytes: usize = held.trim_end_matches("kB").trim().parse().unwrap();
    assert!(kibibytes < 19 * 1024, "{kibibytes} KiB is room for a hash");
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
    // Twice, since the first must give up its place.
    for _ in 0..2 {
        assert_eq!(answer_with(200, 8 * MEBIBYTE).unwrap().body.len(), 8 * MEBIBYTE);
    }
    let failure = answer_with(200, 11 * MEBIBYTE).err().expect("a failure");
    assert_eq!((failure.cause, failure.detail.as_str()), (Cause::NoAnswer, "the reply is over 10 MiB"));
    let page = answer_with(403, 11 * MEBIBYTE).unwrap();
    assert_eq!(page.status, 403);
    assert!(page.body.len() < MEBIBYTE);
}

#[test]
fn a_providers_reply_too_large_to_parse_is_never_taken_for_an_empty_one() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let padding = r#"{"a":1},"#.repeat(200_000);
    let body = format!(r#"{{"invoices":[],"pagination":{{"total_pages":1}},"padding":[{padding}0]}}"#);
    seller.books.faults().add(Fault::any(Effect::Answer(Reply::new(200, "application/json", body))));
    let failure = world.company(&seller).catalog_within(Duration::ZERO).expect_err("a failure");
    assert!(failure.detail.contains("too large"), "{}", failure.detail);

    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    world.run_for(3 * MINUTE);
    assert_eq!(world.problems(&seller), [ProblemCode::ProviderUnavailable]);
    assert_eq!(seller.books.faults().calls(Operation::Create), 0);
}

fn multiply_the_sale(world: &World, count: usize) -> Connection {
    let database = Connection::open(world.location.database()).unwrap();
    database.busy_timeout(Duration::from_secs(20)).unwrap();
    let copies = format!(
        "CREATE TEMP TABLE copies AS
            WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
            SELECT sales.* FROM sales, numbers;
        UPDATE copies SET id = rowid + 1, stripe_id = printf('in_copy%0200d', rowid);
        INSERT INTO sales SELECT * FROM copies"
    );
    database.execute_batch(&copies).unwrap();
    database
}

fn can_empty_the_log(database: &Connection) -> bool {
    let is_blocked: bool = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
    !is_blocked
}

#[test]
fn exports_that_nobody_reads_are_few_and_do_not_keep_the_log_from_being_emptied() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let database = multiply_the_sale(&world, 10_000);
    let browser = Browser::administrator(&world);
    let export = || {
        let mut connection = connect(&world);
        write!(connection, "GET /sales.csv HTTP/1.1\r\nHost: x\r\nCookie: {}\r\n\r\n", browser.cookies()).unwrap();
        connection
    };
    let stalled: Vec<TcpStream> = (0..4).map(|_| export()).collect();
    for connection in &stalled {
        assert_eq!(status(connection), "200");
    }
    assert!(browser.get("/sales.csv").text().contains("The server is busy"));
    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    assert!(can_empty_the_log(&database));
    drop(stalled);
    eventually(|| (status(export()) == "200").then_some(()));
}

#[test]
fn a_listing_that_nobody_reads_does_not_keep_the_log_from_being_emptied() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    let database = multiply_the_sale(&world, 2000);

    let program = Program::new();
    let mut command = program.command(&["sales", "list", "--company", "oficina", "--json"]);
    command.env("FATURISTA_DATA_DIR", &world.location.data_dir).stdout(Stdio::piped());
    let mut listing = Running(command.spawn().unwrap());
    let mut output = listing.0.stdout.take().unwrap();
    let mut printed = vec![0];
    output.read_exact(&mut printed).unwrap();

    world.deliver(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    assert!(can_empty_the_log(&database));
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
    assert!(State::new(world.app.clone(), None).unwrap().is_alive(), "a restart would not help");
    world.app.store.fail_commits(false);
    assert_eq!(world.get("/healthz").status, 200);
}
