//! The real executable, against simulators on loopback: stopping, its lock, and what it leaves in files and logs.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use faturista::actions::credits::Consent;
use faturista::actions::decisions;
use faturista::clock::Clock;
use faturista::sandbox::{self, Books, BuyerSpec, Ecb, Effect, Fault, InvoiceXpressSim, LineSpec, Operation, Reply};
use faturista::sandbox::{SaleSpec, StripeSim, sign};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::world::{ACTOR, DAY, Seller, on_both_providers, request, temporary_folder};

struct Installation {
    folder: TempDir,
    seller: Seller,
    /// Stripe, the ECB, the provider and VIES.
    simulators: [sandbox::Server; 4],
}

struct Serving {
    child: Child,
    lines: Lines<BufReader<ChildStderr>>,
    log: String,
    url: String,
}

impl Installation {
    fn new() -> Self {
        let stripe = StripeSim::new(Clock::system());
        let books: Arc<dyn Books> = Arc::new(InvoiceXpressSim::new(Clock::system(), "oficina"));
        let served = [
            sandbox::serve(stripe.clone()),
            sandbox::serve(Ecb::new(Clock::system())),
            sandbox::serve(books.clone()),
            sandbox::serve(sandbox::ViesSim::new(Clock::system())),
        ];
        let simulators = served.map(Result::unwrap);
        let seller =
            Seller { slug: "oficina".into(), shop: stripe.shop("oficina"), books, provider_url: simulators[2].url() };
        let installation = Self { folder: temporary_folder(), seller, simulators };
        let yesterday = (Clock::system().now() - DAY * 2).in_tz("UTC").unwrap().date();
        let settings = installation.seller.settings(json!({"start_date": yesterday}));
        let mut apply = installation.command(&["company", "apply", "-"]).stdin(Stdio::piped()).spawn().unwrap();
        apply.stdin.take().unwrap().write_all(settings.to_string().as_bytes()).unwrap();
        assert!(apply.wait_with_output().unwrap().status.success());
        installation
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.args(arguments).env_clear().stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("FATURISTA_DATA_DIR", self.folder.path()).envs([
            ("FATURISTA_STRIPE_URL", &*self.simulators[0].url()),
            ("FATURISTA_ECB_URL", &self.simulators[1].url()),
            ("FATURISTA_VIES_URL", &self.simulators[3].url()),
            ("FATURISTA_EXTRA_PROVIDER_HOSTS", &self.simulators[2].host()),
            ("FATURISTA_LISTEN", "127.0.0.1:0"),
            ("FATURISTA_LOG", "debug"),
            ("FATURISTA_RECOVERY_WAIT", "1ms"),
            ("FATURISTA_RETRY_WAIT", "1ms"),
        ]);
        command
    }

    fn serve(&self) -> Serving {
        let mut child = self.command(&["serve"]).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut serving = Serving { child, lines, log: String::new(), url: String::new() };
        let listening: Value = serde_json::from_str(&serving.await_line("\"listening\"")).unwrap();
        serving.url = format!("http://{}", listening["address"].as_str().unwrap());
        serving
    }

    fn sell(&self, serving: &Serving, spec: &SaleSpec) {
        let sale = self.seller.shop.invoice(spec);
        let body = &sale.event("invoice.paid").body;
        let signature = sign(body, &self.seller.shop.webhook_secret(), Clock::system().now());
        let url = format!("{}{}", serving.url, self.seller.webhook_path());
        assert_eq!(request("POST", &url, &[("stripe-signature", &signature)], body.as_bytes()).status, 200);
    }

    fn states(&self) -> Vec<Value> {
        let listed = self.command(&["sales", "list", "--company", "oficina", "--json"]).output().unwrap();
        serde_json::from_slice::<Vec<Value>>(&listed.stdout).unwrap().iter().map(|sale| sale["state"].clone()).collect()
    }

    /// Sells, and returns once the provider has finalised the document. Its reply waits until the result is dropped.
    fn sell_and_hold_the_reply(&self, serving: &Serving) -> mpsc::Sender<()> {
        let ((tell, told), (release, released)) = (mpsc::channel(), mpsc::channel());
        let released = Mutex::new(released);
        self.seller.once(Operation::Finalise, Effect::after(move || _ = (tell.send(()), released.lock().recv())));
        self.sell(serving, &SaleSpec::new());
        told.recv_timeout(Duration::from_secs(60)).unwrap();
        release
    }
}

impl Serving {
    fn await_line(&mut self, text: &str) -> String {
        let mut lines = self.lines.by_ref().map(Result::unwrap).inspect(|line| self.log.push_str(line));
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("the log ended without {text}"))
    }

    fn terminate(&self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn sigterm_lets_a_running_job_finish_and_a_second_server_is_refused() {
    let installation = Installation::new();
    let mut serving = installation.serve();
    let second = installation.command(&["serve"]).output().unwrap();
    assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("server is running"));

    let held = installation.sell_and_hold_the_reply(&serving);
    serving.terminate();
    serving.await_line("letting the running jobs finish");
    drop(held);
    assert!(serving.child.wait().unwrap().success());
    assert_eq!(installation.states(), ["issued"]);
}

#[test]
fn promise_2_a_server_killed_while_finalising_finds_its_document_at_the_next_start() {
    let installation = Installation::new();
    let serving = installation.serve();
    let held = installation.sell_and_hold_the_reply(&serving);
    drop((serving, held));
    assert_eq!(installation.states(), ["pending"]);
    installation.serve().await_line("\"issued\"");
    assert_eq!(installation.seller.books.documents().len(), 1);
    assert_eq!(installation.seller.books.faults().calls(Operation::Finalise), 1);
}

const PERSONAL: [&str; 6] =
    ["Zulmira", "zulmira@", "599999993", "Rua Inventada", "Consulta de psicologia", "Nota confidencial"];

fn private_sale() -> SaleSpec {
    let buyer = BuyerSpec::new("Zulmira Exemplo").email("zulmira@example.com").tax_id("eu_vat", "PT599999993");
    SaleSpec::of([LineSpec::new("Consulta de psicologia", 5000)]).buyer(buyer)
}

/// A provider's refusal can quote the buyer.
fn refusal_quoting_the_buyer() -> Effect {
    Effect::Answer(Reply::json(422, &json!({"errors": [{"error": "Zulmira Exemplo, NIF 599999993, é inválido"}]})))
}

#[track_caller]
fn assert_private(seller: &Seller, folder: &std::path::Path, log: &str) {
    let provider = seller.books.settings(&seller.provider_url);
    let secret = provider["api_key"].as_str().or(provider["client_secret"].as_str()).unwrap();
    let (stripe_key, webhook_secret) = (seller.shop.api_key(), seller.shop.webhook_secret());
    let files = std::fs::read_dir(folder).unwrap().filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
    let everything = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect::<String>() + log;
    assert!(everything.contains("in_0Sim"), "ids are in the clear, so the search does work");
    for private in PERSONAL.into_iter().chain([secret, &stripe_key, &webhook_secret]) {
        assert!(!everything.contains(private), "{private} is in the clear");
    }
}

#[test]
fn promise_6_the_log_holds_nothing_personal_or_secret() {
    let installation = Installation::new();
    let (seller, mut serving) = (&installation.seller, installation.serve());
    seller.books.faults().add(Fault::any(Effect::Drop).times(2));
    seller.once(Operation::Create, refusal_quoting_the_buyer());
    for outcome in ["sent to review", "\"issued\""] {
        installation.sell(&serving, &private_sale());
        serving.await_line(outcome);
    }
    assert!(serving.log.contains("\"failed\""));
    assert_private(seller, installation.folder.path(), &serving.log);
}

#[test]
fn promise_6_the_data_folder_holds_nothing_personal_or_secret() {
    use faturista::actions::{credits, review};
    use faturista::fiscal::{BuyerCorrection, Decisions};
    on_both_providers(json!({"document": {"type": "FT", "email": true}}), |world, seller| {
        seller.once(Operation::Create, refusal_quoting_the_buyer());
        let sale = world.sell(seller, &private_sale());
        let id = world.sale(seller, &sale.id).id;
        review::exclude(&world.app, ACTOR, id, None, "Nota confidencial").unwrap();
        review::retry(&world.app, ACTOR, id, None).unwrap();
        let (name, tax_id) = (Some("Zulmira Corrigida".into()), Some("599999993".into()));
        let decisions =
            Decisions { buyer: Some(BuyerCorrection { name, tax_id, ..Default::default() }), ..Default::default() };
        decisions::decide(&world.app, ACTOR, id, None, decisions, true).unwrap();
        let refund = seller.shop.refund(&sale, 1000);
        world.process(seller, &refund.events);
        credits::approve(
            &world.app,
            ACTOR,
            world.refund(seller, &refund.id).id,
            None,
            &Consent { reason: "Nota confidencial".to_owned(), ..Consent::default() },
        )
        .unwrap();
        world.settle();
        assert_eq!(seller.books.documents().len(), 3);
        assert_private(seller, &world.location.data_dir, "");
    });
}
