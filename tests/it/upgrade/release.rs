//! The files of `tests/released/v1`, and this build running on a copy of them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use faturista::app::Config;
use faturista::sandbox::{HeldDocument, HeldState, HeldType};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::browser::Browser;
use crate::process::Program;
use crate::smtp::MailServer;
use crate::world::{Provider, Seller, World};

/// An administrator without a second factor.
const ADMINISTRATOR: &str = "rui@example.com";

/// `contents.json`.
#[derive(Deserialize)]
pub struct Contents {
    stopped_at: String,
    pub password: String,
    pub totp_secret: String,
    pub session_cookie: String,
    pub invitation: String,
    pub tokens: BTreeMap<String, String>,
    /// By company, then by name: the Stripe id of each sale, refund and subscription.
    pub ids: BTreeMap<String, BTreeMap<String, String>>,
    /// Pages of the console, each with a text that it shows.
    pub shown: Vec<(String, String)>,
}

/// `simulators.json.gz`.
#[derive(Deserialize)]
struct Simulators {
    stripe: Value,
    accounts: Vec<SavedAccount>,
}

#[derive(Deserialize)]
struct SavedAccount {
    company: String,
    shop: String,
    provider: String,
    books: Value,
}

pub fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v1").join(name)
}

pub fn read_json<T: DeserializeOwned>(name: &str) -> T {
    let file = File::open(released(name)).unwrap();
    let text = if name.ends_with(".gz") { read_to_string(GzDecoder::new(file)) } else { read_to_string(file) };
    serde_json::from_str(&text.unwrap()).unwrap()
}

/// The executable on a copy of the released data folder, which it has not opened yet.
pub fn with_the_folder() -> Program {
    let program = Program::new();
    replace_files(&released("data"), &data_folder(&program));
    program
}

/// The executable on a new machine, which has been given the master key and has restored the backup.
pub fn with_the_backup() -> Program {
    let program = with_the_folder();
    // Upgrades it, so that the restore can read what it replaces.
    program.run(&["status"]).unwrap();
    fs::copy(released("backup.db"), program.folder.path().join("backup.db")).unwrap();
    program.run(&["restore", "backup.db"]).unwrap();
    program
}

fn data_folder(program: &Program) -> PathBuf {
    program.folder.path().join("data")
}

fn replace_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in files(to) {
        fs::remove_file(file).unwrap();
    }
    for file in files(from) {
        fs::copy(&file, to.join(file.file_name().unwrap())).unwrap();
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).collect()
}

/// This build, started at the moment when the release stopped, between the simulators as they were then.
pub struct Upgraded {
    pub world: World,
    pub contents: Contents,
    pub mail: MailServer,
    /// Each with its provider's name. A company that changed provider is here twice, with its present account last.
    pub accounts: Vec<(String, Seller)>,
}

impl Upgraded {
    /// On a copy of the program's data folder. No job has run yet.
    pub fn start(program: &Program) -> Self {
        let contents: Contents = read_json("contents.json");
        let simulators: Simulators = read_json("simulators.json.gz");
        let mut world = World::with(&contents.stopped_at, Config::default());
        world.stripe.load(&simulators.stripe);
        let accounts = simulators.accounts.iter().map(|saved| load_account(&world, saved)).collect();
        world.while_stopped(|location| replace_files(&data_folder(program), &location.data_dir));
        let upgraded = Self { world, contents, mail: MailServer::start(), accounts };
        upgraded.move_the_mail_server();
        upgraded
    }

    /// The stored port is not this test's. The form leaves the password empty, which keeps the stored one.
    fn move_the_mail_server(&self) {
        let port = self.mail.settings().port.to_string();
        let fields = [
            ("host", "127.0.0.1"),
            ("port", &port),
            ("security", "none"),
            ("username", "gabinete"),
            ("from", "alertas@example.com"),
        ];
        assert_eq!(self.administrator().post("/settings/mail", &fields).status, 303);
    }

    pub fn administrator(&self) -> Browser<'_> {
        self.sign_in(ADMINISTRATOR, "").expect("the administrator's password works")
    }

    pub fn sign_in(&self, email: &str, code: &str) -> Option<Browser<'_>> {
        let browser = Browser::anonymous(&self.world);
        let answer = browser.post("/login", &[("email", email), ("current", &self.contents.password), ("code", code)]);
        (answer.status == 303).then_some(browser)
    }

    /// Runs the executable beside the server. The command's words are separated by spaces.
    pub fn run(&self, command: &str) -> Result<Value, String> {
        let mut arguments = vec!["--json", "--data-dir", self.world.location.data_dir.to_str().unwrap()];
        arguments.extend(command.split(' '));
        let printed = Program::new().run(&arguments)?;
        Ok(serde_json::from_str(&printed).unwrap())
    }

    pub fn seller(&self, company: &str) -> &Seller {
        let mut sellers = self.accounts.iter().map(|(_, seller)| seller);
        sellers.rfind(|seller| seller.slug == company).unwrap()
    }

    pub fn id(&self, company: &str, name: &str) -> &str {
        &self.contents.ids[company][name]
    }

    /// The text, with the company's Stripe ids replaced by their names.
    pub fn named(&self, company: &str, text: &str) -> String {
        self.contents.ids[company].iter().fold(text.to_owned(), |text, (name, id)| text.replace(id, name))
    }

    pub fn sales(&self, company: &str) -> Vec<Value> {
        serde_json::from_value(self.run(&format!("sales list --company {company}")).unwrap()).unwrap()
    }

    /// The one document of this type that the provider holds for a sale or a refund. It is final.
    #[track_caller]
    pub fn issued(&self, company: &str, id: &str, kind: HeldType) -> HeldDocument {
        let mut held = self.seller(company).books.documents_for(id);
        held.retain(|document| document.kind == kind);
        assert_eq!(held.len(), 1, "{company}: {}: {held:?}", self.named(company, id));
        assert_eq!(held[0].state, HeldState::Final);
        held.remove(0)
    }
}

fn load_account(world: &World, saved: &SavedAccount) -> (String, Seller) {
    let provider = if saved.provider == "toconline" { Provider::TocOnline } else { Provider::InvoiceXpress };
    let seller = Seller::new(world, &saved.company, provider, world.stripe.saved_shop(&saved.shop));
    seller.books.load(&saved.books);
    (saved.provider.clone(), seller)
}
