//! The executable under test, as a server or a command, and its memory.

use std::io::Read;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use faturista::net::Response;
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;

/// Killed when dropped.
pub struct Process(pub Child);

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
    /// Not the product's own client, which refuses a reply as large as an export.
    agent: ureq::Agent,
    process: Process,
}

fn client_config() -> ConfigBuilder<AgentScope> {
    let config = ureq::Agent::config_builder().timeout_global(Some(Duration::from_secs(120)));
    config.http_status_as_error(false).max_redirects(0).proxy(None)
}

impl Server {
    pub fn start(mut faturista: Command, cgroup: Option<&Path>) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        faturista.args(["serve", "--listen", &address.to_string()]).stdout(Stdio::null());
        let agent = client_config().build().new_agent();
        let started = Instant::now();
        let process = Process(faturista.spawn()?);
        if let Some(cgroup) = cgroup {
            let joined = std::fs::write(cgroup.join("cgroup.procs"), process.0.id().to_string());
            joined.with_context(|| format!("cannot put the server in {}", cgroup.display()))?;
        }
        let server = Self { address, start_up: Duration::ZERO, agent, process };
        let is_up = || Ok(server.send("GET", "/healthz", &[], "").is_ok());
        wait_until(Duration::from_secs(30), Duration::from_millis(1), is_up).context("the server did not start")?;
        Ok(Self { start_up: started.elapsed(), ..server })
    }

    /// From now on each request opens a connection of its own, and so competes for a place.
    pub fn without_keep_alive(self) -> Self {
        Self { agent: client_config().max_idle_connections(0).build().new_agent(), ..self }
    }

    /// Anything but a success or a redirect is an error.
    pub fn send(
        &self,
        method: &'static str,
        path: &str,
        headers: &[(&'static str, &str)],
        body: &str,
    ) -> Result<Response> {
        let response = self.exchange(method, path, headers, body)?;
        ensure!(response.status < 400, "{method} {path} answered {}", response.status);
        Ok(response)
    }

    pub fn exchange(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Result<Response> {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let sent = match method {
            "GET" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(body)?),
        };
        let (head, mut body) = sent.with_context(|| format!("{method} {path}"))?.into_parts();
        let headers = head.headers.iter().map(|(name, value)| Ok((name.to_string(), value.to_str()?.to_owned())));
        Ok(Response::new(head.status.as_u16(), headers.collect::<Result<_>>()?, body.with_config().read_to_vec()?))
    }

    /// Without the executable's own pages, which are many in a debug build.
    pub fn anonymous_memory(&self) -> Result<f64> {
        self.process.memory("RssAnon")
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

/// Runs a command that must succeed, and gives its peak memory in MB, as last seen while it ran.
pub fn peak_memory_of(command: &mut Command) -> Result<f64> {
    let mut process = Process(command.stdout(Stdio::null()).spawn()?);
    let mut peak = 0.0;
    loop {
        peak = process.memory("VmHWM").unwrap_or(peak);
        if let Some(status) = process.0.try_wait()? {
            ensure!(status.success(), "{command:?} failed");
            return Ok(peak);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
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
