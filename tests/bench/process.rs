//! The executable under test, as a server or a command, and its memory.

use std::io::Read;
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use faturista::net::{Http, Request, Response, Service, Transport};

/// Killed when dropped.
struct Process(Child);

impl Process {
    /// A line of `/proc/PID/status`, in MB.
    fn memory(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix(field)).context("the process has ended")?;
        Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

/// Polls, for no longer than `patience`.
pub fn wait_until(patience: Duration, pause: Duration, mut is_done: impl FnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !is_done()? {
        ensure!(started.elapsed() < patience, "still waiting after {patience:?}");
        std::thread::sleep(pause);
    }
    Ok(())
}

pub struct Server {
    pub address: SocketAddr,
    /// From starting the process to its first healthy answer.
    pub start_up: Duration,
    http: Http,
    process: Process,
}

impl Server {
    pub fn start(mut faturista: Command) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        faturista.args(["serve", "--listen", &address.to_string()]).stdout(Stdio::null());
        let (http, started) = (Http::new(Duration::from_secs(120)), Instant::now());
        let server = Self { address, start_up: Duration::ZERO, http, process: Process(faturista.spawn()?) };
        let is_up = || Ok(server.send("GET", "/healthz", &[], "").is_ok());
        wait_until(Duration::from_secs(30), Duration::from_millis(1), is_up).context("the server did not start")?;
        Ok(Self { start_up: started.elapsed(), ..server })
    }

    /// Anything but a success or a redirect is an error.
    pub fn send(
        &self,
        method: &'static str,
        path: &str,
        headers: &[(&'static str, &str)],
        body: &str,
    ) -> Result<Response> {
        let request = Request::new(Service::Stripe, method, format!("http://{}{path}", self.address).parse()?);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, *value));
        let response = self.http.send(Request { body: body.into(), ..request });
        let response = response.map_err(|failure| anyhow::anyhow!("{method} {path}: {}", failure.detail))?;
        ensure!(response.status < 400, "{method} {path} answered {}", response.status);
        Ok(response)
    }

    pub fn memory(&self) -> Result<f64> {
        self.process.memory("VmRSS")
    }

    pub fn peak_memory(&self) -> Result<f64> {
        self.process.memory("VmHWM")
    }
}

pub struct Output {
    pub bytes: usize,
    /// In MB, as last seen while it was writing. Zero if it ended too soon for that.
    pub peak_memory: f64,
}

/// Runs a command that must succeed, and discards what it prints.
pub fn run(mut faturista: Command, arguments: &[&str]) -> Result<Output> {
    let mut process = Process(faturista.args(arguments).stdout(Stdio::piped()).spawn()?);
    let mut printed = process.0.stdout.take().context("its output is piped")?;
    let (mut output, mut chunk) = (Output { bytes: 0, peak_memory: 0.0 }, vec![0; 64 * 1024]);
    while let length @ 1.. = printed.read(&mut chunk)? {
        output.bytes += length;
        output.peak_memory = process.memory("VmHWM").unwrap_or(output.peak_memory);
    }
    ensure!(process.0.wait()?.success(), "`faturista {}` failed", arguments.join(" "));
    Ok(output)
}
