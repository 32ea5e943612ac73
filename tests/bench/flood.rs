//! The load generator: distinct signed events over 64 connections, each waiting for its answer, all on one thread.

use std::io::{ErrorKind, Write};
use std::time::{Duration, Instant};

use actix_web::rt::System;
use actix_web::rt::net::TcpStream;
use anyhow::{Context, Result, ensure};
use faturista::sandbox::{SaleSpec, sign};
use futures_util::future::try_join_all;
use jiff::Timestamp;

use crate::firm::Client;
use crate::process::Server;
use crate::report::{Times, timed};

pub const CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Flood {
    pub per_second: f64,
    pub times: Times,
    pub refused: usize,
}

/// Each event is an `invoice.paid` with ids of its own, as random as Stripe's.
pub fn flood(server: &Server, client: &Client, duration: Duration) -> Result<Flood> {
    let sale = client.shop.invoice(&SaleSpec::new());
    let (event, secret, path) = (sale.event("invoice.paid"), client.shop.webhook_secret(), client.webhook_path());
    let template = event.body.replace(&event.id, "evt_\0").replace(&sale.id, "in_\0");
    let parts: Vec<&str> = template.split('\0').collect();
    let request = || {
        let body = parts.join(&format!("{:024x}", fastrand::u128(..) >> 32));
        let (signature, mut request) = (sign(&body, &secret, Timestamp::now()), Vec::new());
        let head = format_args!("Host: localhost\r\nStripe-Signature: {signature}\r\nContent-Length: {}", body.len());
        write!(request, "POST {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").map(|()| request)
    };
    let end = Instant::now() + duration;
    let connection = async |_| {
        let (stream, mut answers) = (TcpStream::connect(server.address).await?, Vec::new());
        stream.set_nodelay(true)?;
        while Instant::now() < end {
            let (request, started) = (request()?, Instant::now());
            let is_stored = actix_web::rt::time::timeout(PATIENCE, exchange(&stream, &request)).await??;
            answers.push((started.elapsed(), is_stored));
        }
        anyhow::Ok(answers)
    };
    let (elapsed, answers) = timed(|| System::new().block_on(try_join_all((0..CONNECTIONS).map(connection))))?;
    let answers = answers.concat();
    let stored = answers.iter().filter(|(_, is_stored)| *is_stored).count();
    Ok(Flood {
        per_second: stored as f64 / elapsed.as_secs_f64(),
        refused: answers.len() - stored,
        times: Times(answers.into_iter().map(|(time, _)| time).collect()),
    })
}

/// Whether the answer was a 200.
async fn exchange(stream: &TcpStream, mut request: &[u8]) -> Result<bool> {
    while !request.is_empty() {
        stream.writable().await?;
        match stream.try_write(request) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            written => request = &request[written?..],
        }
    }
    let (mut answer, mut filled) = ([0; 2048], 0);
    loop {
        stream.readable().await?;
        let length = match stream.try_read(&mut answer[filled..]) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
            length => length?,
        };
        ensure!(length > 0, "the server closed a connection");
        filled += length;
        if let Some((head, body)) = std::str::from_utf8(&answer[..filled])?.split_once("\r\n\r\n") {
            let expected = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            if body.len() >= expected.context("the answer has a length")?.parse::<usize>()? {
                return Ok(head.starts_with("HTTP/1.1 200"));
            }
        }
    }
}
