//! HTTPS: the headers, the time limits, and a certificate from a local ACME authority.

use std::fs;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use faturista::app::Config;
use faturista::clock::Clock;
use faturista::sandbox::{SaleSpec, sign};
use faturista::store::review::findings::{self, FindingKind};
use faturista::store::{SERVER, Store};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use crate::process::{Program, Running, eventually, free_port, serve};
use crate::world::{START, World};

const DOMAIN: &str = "faturas.example.test";

#[test]
fn hsts_and_secure_cookies_follow_the_public_address() {
    let public = |url: &str| Config { public_url: url.parse().ok(), ..Config::default() };
    for (config, is_https) in [
        (Config::default(), false),
        (public("http://faturas.example.test"), false),
        (public("https://faturas.example.test"), true),
        (Config { domain: Some(DOMAIN.into()), ..Config::default() }, true),
    ] {
        let world = World::with(START, config);
        for path in ["/", "/healthz", "/no-such-page", "/webhooks/stripe/oficina"] {
            assert_eq!(world.get(path).header("strict-transport-security").is_some(), is_https, "{path}");
        }
        assert_eq!(world.get("/").header("set-cookie").unwrap().contains("Secure"), is_https);
    }
}

#[test]
fn chunked_deliveries_are_read_whole_one_after_another_on_a_connection() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let mut connection = TcpStream::connect(world.url("").trim_start_matches("http://")).unwrap();
    for then in ["keep-alive", "close"] {
        let body = seller.shop.invoice(&SaleSpec::new()).event("invoice.paid").body.clone();
        let (path, signature) = (seller.webhook_path(), sign(&*body, &seller.shop.webhook_secret(), world.clock.now()));
        let head =
            format!("Host: x\r\nConnection: {then}\r\nStripe-Signature: {signature}\r\nTransfer-Encoding: chunked");
        write!(connection, "POST {path} HTTP/1.1\r\n{head}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len()).unwrap();
    }
    assert_eq!(io::read_to_string(connection).unwrap().matches("200 OK").count(), 2);
}

fn https_server(program: &Program, port: u16) -> Command {
    let mut command = program.command(&["serve", "--domain", DOMAIN, "--retry-wait", "10ms"]);
    command.env("FATURISTA_HTTPS_LISTEN", format!("127.0.0.1:{port}"));
    command
}

fn certificate_is_failing(program: &Program) -> bool {
    let store = Store::open(&program.location(), Clock::system()).unwrap();
    let found = store.read(|db| findings::unexplained(db, SERVER)).unwrap();
    found.iter().any(|finding| finding.kind == FindingKind::CertificateFailed)
}

/// The answer to a GET over verified TLS, and the certificate that came with it.
fn get(port: u16, name: &'static str, root: &[u8], path: &str) -> io::Result<(String, Vec<u8>)> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(root).flatten());
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let client = rustls::ClientConnection::new(Arc::new(config.with_no_client_auth()), name.try_into().unwrap());
    let mut stream = rustls::StreamOwned::new(client.unwrap(), TcpStream::connect(("127.0.0.1", port))?);
    write!(stream, "GET {path} HTTP/1.0\r\nHost: {name}\r\n\r\n")?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    Ok((answer, stream.conn.peer_certificates().unwrap()[0].to_vec()))
}

fn start(folder: &Path, line: &str) -> Running {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    command.envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0"), ("PEBBLE_AUTHZREUSE", "0")]);
    Running(command.spawn().expect("openssl and pebble are installed"))
}

#[test]
#[ignore = "needs openssl and Debian's pebble, and waits for a renewal"]
fn a_domain_gets_its_certificate_renews_it_and_keeps_it_over_a_restart() {
    let program = Program::new();
    let folder = program.folder.path();
    let [https, acme, management, dns, dns_management] = [(); 5].map(|()| free_port());
    let new_root = "openssl req -x509 -newkey rsa:2048 -nodes -keyout pebble.key -out pebble.pem -subj /CN=pebble
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert!(start(folder, new_root).0.wait().unwrap().success());
    let settings = json!({"pebble": {
        "listenAddress": format!("127.0.0.1:{acme}"), "managementListenAddress": format!("127.0.0.1:{management}"),
        "certificate": "pebble.pem", "privateKey": "pebble.key", "tlsPort": https, "certificateValidityPeriod": 20,
    }});
    fs::write(folder.join("pebble.json"), settings.to_string()).unwrap();
    let mut command = https_server(&program, https);
    command.env("FATURISTA_ACME_DIRECTORY", format!("https://127.0.0.1:{acme}/dir"));
    let (server, link) = serve(command.env("FATURISTA_ACME_ROOT", "pebble.pem"));
    assert!(link.starts_with(&format!("https://{DOMAIN}/")), "{link}");
    eventually(|| certificate_is_failing(&program).then_some(()));

    let only_dns = "-http01= -https01= -tlsalpn01= -defaultIPv4=127.0.0.1 -defaultIPv6=";
    let resolver =
        format!("pebble-challtestsrv -dns01=127.0.0.1:{dns} -management=127.0.0.1:{dns_management} {only_dns}");
    let _resolver = start(folder, &resolver);
    let authority = start(folder, &format!("pebble -config pebble.json -dnsserver 127.0.0.1:{dns}"));
    let pebble = fs::read(folder.join("pebble.pem")).unwrap();
    let (root, _) = eventually(|| get(management, "127.0.0.1", &pebble, "/roots/0").ok());
    let health = || get(https, DOMAIN, root.as_bytes(), "/healthz").ok();

    let (answer, first) = eventually(health);
    assert!(answer.contains("200 OK") && answer.contains("strict-transport-security"), "{answer}");
    eventually(|| (!certificate_is_failing(&program)).then_some(()));
    let (_, renewed) = eventually(|| health().filter(|(_, certificate)| *certificate != first));

    let is_saved = |file: fs::DirEntry| CertificateDer::from_pem_file(file.path()).is_ok_and(|it| *it == *renewed);
    let saved = || program.location().data_dir.join("certificates").read_dir().unwrap().flatten().any(is_saved);
    eventually(|| saved().then_some(()));
    drop((server, authority));
    let _server = serve(&mut command);
    assert_eq!(eventually(health).1, renewed);
}

#[test]
#[ignore = "waits out the real time limits"]
fn slow_and_idle_connections_are_closed() {
    let (program, plain, https) = (Program::new(), free_port(), free_port());
    let _server = serve(https_server(&program, https).env("FATURISTA_LISTEN", format!("127.0.0.1:{plain}")));
    let whole = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n";
    let connections = [
        (https, String::new()),
        (plain, String::new()),
        (plain, "GET /healthz HTTP/1.1\r\n".into()),
        (plain, whole.into()),
        (plain, format!("{whole}GET /heal")),
        (plain, "POST /webhooks/stripe/oficina HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{".into()),
        (plain, "POST /no-such-page HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n{".into()),
    ];
    let opened = connections.map(|(port, sent)| {
        let mut connection = TcpStream::connect(("127.0.0.1", port)).unwrap();
        connection.write_all(sent.as_bytes()).unwrap();
        (connection, sent)
    });
    for (mut connection, sent) in opened {
        connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let end = connection.read_to_end(&mut Vec::new());
        assert!(!end.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock), "still open after {sent:?}");
    }
}
