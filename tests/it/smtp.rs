//! A small SMTP server on loopback, which keeps what it is sent and can misbehave.

use std::io::{BufRead, BufReader, Result, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use base64::prelude::*;
use faturista::mail::{Security, Smtp};
use faturista::vault::Secret;
use parking_lot::Mutex;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mood {
    #[default]
    Willing,
    Down,
    /// Answers a recipient with this code.
    Refusing(u16),
    /// Takes the message and hangs up without saying so.
    LosingReplies,
}

#[derive(Debug)]
pub struct Received {
    pub to: String,
    pub head: String,
    pub body: String,
}

#[derive(Clone)]
pub struct MailServer {
    port: u16,
    state: Arc<Mutex<(Mood, Vec<Received>)>>,
}

impl MailServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let serving = server.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serving.converse(stream))));
        server
    }

    pub fn settings(&self) -> Smtp {
        let (host, username, from) = ("127.0.0.1".into(), "gabinete".into(), "alertas@example.com".into());
        Smtp {
            host,
            port: self.port,
            security: Security::None,
            username,
            password: Secret::new("palavra-exemplo"),
            from,
        }
    }

    pub fn set(&self, mood: Mood) {
        self.state.lock().0 = mood;
    }

    /// What has come since this was last asked.
    pub fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.state.lock().1)
    }

    fn converse(&self, mut stream: TcpStream) -> Result<()> {
        let mood = self.state.lock().0;
        let mut lines = BufReader::new(stream.try_clone()?).lines().map_while(Result::ok);
        let mut say = |reply: &str| stream.write_all(format!("{reply}\r\n").as_bytes());
        if mood == Mood::Down {
            return say("421 come back later");
        }
        say("220 mail.example.com")?;
        let mut to = String::new();
        while let Some(line) = lines.next() {
            match (&line[..4], mood) {
                ("EHLO", _) => say("250-mail.example.com\r\n250 AUTH PLAIN")?,
                ("AUTH", _) if line.ends_with(&BASE64_STANDARD.encode("\0gabinete\0palavra-exemplo")) => say("235 ok")?,
                ("AUTH", _) => say("535 wrong password")?,
                ("RCPT", Mood::Refusing(code)) => say(&format!("{code} not for {}", &line[8..]))?,
                ("RCPT", _) => {
                    to = line[8..].trim_matches(['<', '>']).to_owned();
                    say("250 ok")?
                }
                ("DATA", _) => {
                    say("354 go on")?;
                    let text: Vec<String> = lines.by_ref().take_while(|line| line != ".").collect();
                    self.state.lock().1.push(Received::new(&to, &text.join("\n")));
                    if mood == Mood::LosingReplies {
                        return Ok(());
                    }
                    say("250 queued")?
                }
                ("QUIT", _) => return say("221 bye"),
                _ => say("250 ok")?,
            }
        }
        Ok(())
    }
}

impl Received {
    fn new(to: &str, text: &str) -> Self {
        let (head, body) = text.split_once("\n\n").unwrap();
        let bytes = if head.contains("quoted-printable") {
            let joined = body.replace("=\n", "");
            let mut parts = joined.split('=');
            let first = parts.next().unwrap().bytes();
            first.chain(parts.flat_map(|part| [hex::decode(&part[..2]).unwrap(), part[2..].into()].concat())).collect()
        } else if head.contains("Encoding: base64") {
            BASE64_STANDARD.decode(body.replace('\n', "")).unwrap()
        } else {
            body.into()
        };
        Self { to: to.into(), head: head.into(), body: String::from_utf8(bytes).unwrap() }
    }
}
