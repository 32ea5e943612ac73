//! A small SMTP server on loopback, which keeps what it is sent and can misbehave.

use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use base64::prelude::*;
use faturista::mail::{Security, Smtp};
use faturista::vault::Secret;
use parking_lot::Mutex;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::certificate::Certificate;

const GREETING: &str = "220 mail.example.com";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mood {
    #[default]
    Willing,
    Down,
    /// Answers every login with this line.
    RefusingLogins(&'static str),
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
    security: Security,
    tls: Arc<ServerConfig>,
    /// Its own certificate for 127.0.0.1, in PEM format.
    pub certificate: String,
    state: Arc<Mutex<(Mood, Vec<Received>)>>,
}

/// A conversation's connection, encrypted or not.
struct Wire<S>(BufReader<S>);

impl<S: Read + Write> Wire<S> {
    fn say(&mut self, reply: &str) -> Result<()> {
        self.0.get_mut().write_all(format!("{reply}\r\n").as_bytes())?;
        self.0.get_mut().flush()
    }

    fn hear(&mut self) -> Option<String> {
        self.0.by_ref().lines().next()?.ok()
    }
}

impl MailServer {
    pub fn start() -> Self {
        Self::with(Security::None)
    }

    /// With encryption, it takes no login or message in the clear.
    pub fn with(security: Security) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let certificate = Certificate::generate();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            security,
            tls: Arc::new(certificate.server()),
            certificate: certificate.pem(),
            state: Arc::default(),
        };
        let serving = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                serving.greet(stream).ok();
            }
        });
        server
    }

    pub fn settings(&self) -> Smtp {
        Smtp {
            host: "127.0.0.1".into(),
            port: self.port,
            security: self.security,
            username: "gabinete".into(),
            password: Secret::new("palavra-exemplo"),
            from: "alertas@example.com".into(),
        }
    }

    pub fn set(&self, mood: Mood) {
        self.state.lock().0 = mood;
    }

    /// What has come since this was last asked.
    pub fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.state.lock().1)
    }

    fn greet(&self, stream: TcpStream) -> Result<()> {
        let mood = self.state.lock().0;
        let mut plain = Wire(BufReader::new(stream));
        if mood == Mood::Down {
            return plain.say("421 come back later");
        }
        match self.security {
            Security::None => {
                plain.say(GREETING)?;
                self.converse(plain, mood)
            }
            Security::Tls => {
                let mut encrypted = self.encrypt(plain);
                encrypted.say(GREETING)?;
                self.converse(encrypted, mood)
            }
            Security::Starttls => {
                plain.say(GREETING)?;
                plain.hear();
                plain.say("250-mail.example.com\r\n250 STARTTLS")?;
                if plain.hear().as_deref() != Some("STARTTLS") {
                    return plain.say("530 say STARTTLS first");
                }
                plain.say("220 go on")?;
                self.converse(self.encrypt(plain), mood)
            }
        }
    }

    fn encrypt(&self, plain: Wire<TcpStream>) -> Wire<StreamOwned<ServerConnection, TcpStream>> {
        let connection = ServerConnection::new(self.tls.clone()).unwrap();
        Wire(BufReader::new(StreamOwned::new(connection, plain.0.into_inner())))
    }

    fn converse(&self, mut wire: Wire<impl Read + Write>, mood: Mood) -> Result<()> {
        let mut to = String::new();
        while let Some(line) = wire.hear() {
            match (&line[..4], mood) {
                ("EHLO", _) => wire.say("250-mail.example.com\r\n250 AUTH PLAIN")?,
                ("AUTH", Mood::RefusingLogins(reply)) => wire.say(reply)?,
                ("AUTH", _) if line.ends_with(&BASE64_STANDARD.encode("\0gabinete\0palavra-exemplo")) => {
                    wire.say("235 ok")?
                }
                ("AUTH", _) => wire.say("535 wrong password")?,
                ("RCPT", Mood::Refusing(code)) => wire.say(&format!("{code} not for {}", &line[8..]))?,
                ("RCPT", _) => {
                    to = line[8..].trim_matches(['<', '>']).to_owned();
                    wire.say("250 ok")?
                }
                ("DATA", _) => {
                    wire.say("354 go on")?;
                    let text: Vec<String> = std::iter::from_fn(|| wire.hear()).take_while(|line| line != ".").collect();
                    self.state.lock().1.push(Received::new(&to, &text.join("\n")));
                    if mood == Mood::LosingReplies {
                        return Ok(());
                    }
                    wire.say("250 queued")?
                }
                ("QUIT", _) => return wire.say("221 bye"),
                _ => wire.say("250 ok")?,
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
