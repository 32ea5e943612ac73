//! The built executable on a data folder of its own, with no outside service in reach.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use faturista::clock::Clock;
use faturista::store::{Location, Store};
use tempfile::TempDir;

use crate::world::temporary_folder;

pub struct Program {
    pub folder: TempDir,
}

/// Killed when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Program {
    pub fn new() -> Self {
        Self { folder: temporary_folder() }
    }

    pub fn location(&self) -> Location {
        Location::within(&self.folder.path().join("data"))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faturista"));
        command.args(arguments).current_dir(&self.folder).env_clear().env("FATURISTA_LISTEN", "127.0.0.1:0");
        let nowhere = format!("http://127.0.0.1:{}", free_port());
        command.envs(
            ["STRIPE_URL", "STRIPE_CONNECT_URL", "ECB_URL", "VIES_URL", "ACME_DIRECTORY"]
                .map(|name| (format!("FATURISTA_{name}"), &nowhere)),
        );
        command
    }

    pub fn create_database(&self) {
        Store::open(&self.location(), Clock::system()).unwrap();
    }

    /// What it printed, or else what it complained of.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

/// Returns once a server without an administrator is listening, with the link that it printed.
pub fn serve(command: &mut Command) -> (Running, String) {
    let mut server = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("the server started");
    (server, line.unwrap().rsplit(' ').next().unwrap().to_owned())
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// For another process, whose clock cannot be moved.
#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
