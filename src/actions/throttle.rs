//! The limits on guessing a password or a one-time code.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use jiff::Timestamp;

use crate::limits::{Counter, Permit, Semaphore};
use crate::refusal::Refusal;

const PERIOD: Duration = Duration::from_secs(15 * 60);
const MAX_GUESSES_PER_BROWSER: u32 = 5;
/// From one IP address at one account. Far below the account's limit, so that one address cannot use that up.
const MAX_GUESSES_PER_PAIR: u32 = 5;
const MAX_GUESSES_PER_ADDRESS: u32 = 30;
const MAX_GUESSES_PER_ACCOUNT: u32 = 50;
const MAX_STRANGERS_RECORDED: u32 = 30;
/// Each holds a thread until it is its turn to be hashed.
const MAX_STRANGERS_WAITING: usize = 16;

#[derive(Clone, Copy)]
pub enum Guesser<'a> {
    /// A browser in which the account's owner is or was signed in, by its token. Nobody else's guesses count against it.
    Known {
        token: &'a str,
    },
    Stranger {
        address: &'a str,
    },
}

pub struct Throttle {
    guesses: Counter,
    strangers_waiting: Semaphore,
}

/// A guess that has been counted, and may now be checked.
pub struct Guess<'a> {
    throttle: &'a Throttle,
    limits: Vec<(Key, u32)>,
    _place: Option<Permit>,
}

#[derive(Hash)]
enum Key {
    Browser { token: String, account: String },
    Pair { network: String, account: String },
    Network(String),
    Account(String),
    Recorded,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { guesses: Counter::new(PERIOD), strangers_waiting: Semaphore::new(MAX_STRANGERS_WAITING) }
    }
}

impl Throttle {
    /// Counts a guess before it is checked, so that many at once gain nothing.
    /// Guesses count against one password, by its hash, so a reset clears them even when another process makes it.
    pub fn admit(
        &self,
        email: &str,
        hash: Option<&str>,
        guesser: Guesser,
        now: Timestamp,
    ) -> Result<Guess<'_>, Refusal> {
        let place = match guesser {
            Guesser::Known { .. } => None,
            Guesser::Stranger { .. } => Some(self.strangers_waiting.try_acquire().ok_or(Refusal::ServerBusy)?),
        };
        let limits = limits_of(guesser, format!("{} {}", email.trim().to_lowercase(), hash.unwrap_or_default()));
        self.guesses.admit(&limits, now).map_err(|_| Refusal::TooManyGuesses)?;
        Ok(Guess { throttle: self, limits, _place: place })
    }

    /// The audit trail cannot be pruned, and addresses that belong to nobody have no account's limit.
    pub fn may_record_stranger(&self, now: Timestamp) -> bool {
        self.guesses.admit(&[(Key::Recorded, MAX_STRANGERS_RECORDED)], now).is_ok()
    }
}

impl Guess<'_> {
    /// A guess that was right does not count towards the limits.
    pub fn take_back(self) {
        self.throttle.guesses.uncount(&self.limits);
    }

    /// After a sign-in. The address keeps its count, or an account of one's own would clear the guesses at others.
    pub fn clear_earlier(self) {
        self.throttle.guesses.uncount(&self.limits);
        for (key, _) in self.limits.iter().filter(|(key, _)| !matches!(key, Key::Network(_))) {
            self.throttle.guesses.clear(key);
        }
    }
}

fn limits_of(guesser: Guesser, account: String) -> Vec<(Key, u32)> {
    match guesser {
        Guesser::Known { token } => vec![(Key::Browser { token: token.to_owned(), account }, MAX_GUESSES_PER_BROWSER)],
        Guesser::Stranger { address } => vec![
            (Key::Pair { network: network_of(address), account: account.clone() }, MAX_GUESSES_PER_PAIR),
            (Key::Network(network_of(address)), MAX_GUESSES_PER_ADDRESS),
            (Key::Account(account), MAX_GUESSES_PER_ACCOUNT),
        ],
    }
}

/// One IPv6 subscriber has a whole /64 of addresses.
fn network_of(address: &str) -> String {
    match address.parse() {
        Ok(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        _ => address.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWNER: &str = "ana@example.com";
    const NOW: Timestamp = Timestamp::UNIX_EPOCH;
    const KNOWN: Guesser = Guesser::Known { token: "example" };

    fn refusal(throttle: &Throttle, address: &str) -> Option<Refusal> {
        throttle.admit(OWNER, None, Guesser::Stranger { address }, NOW).err()
    }

    #[test]
    fn guesses_from_many_addresses_stop_strangers_and_not_a_known_browser() {
        let throttle = Throttle::default();
        for host in 0..MAX_GUESSES_PER_ACCOUNT {
            assert_eq!(refusal(&throttle, &format!("192.0.2.{host}")), None);
        }
        assert_eq!(refusal(&throttle, "198.51.100.1"), Some(Refusal::TooManyGuesses));
        assert!(throttle.admit(OWNER, None, KNOWN, NOW).is_ok());
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        let throttle = Throttle::default();
        for host in 0..MAX_GUESSES_PER_PAIR {
            assert_eq!(refusal(&throttle, &format!("2001:db8::{host}")), None);
        }
        assert_eq!(refusal(&throttle, "2001:db8::ffff"), Some(Refusal::TooManyGuesses));
        assert_eq!(refusal(&throttle, "2001:db8:0:1::1"), None);
    }

    #[test]
    fn a_full_queue_turns_strangers_away_without_counting_their_guess() {
        let throttle = Throttle::default();
        let mut waiting = Vec::new();
        for number in 0..MAX_STRANGERS_WAITING {
            let stranger = Guesser::Stranger { address: "192.0.2.1" };
            waiting.push(throttle.admit(&format!("{number}@example.com"), None, stranger, NOW).unwrap());
        }
        for _ in 0..MAX_GUESSES_PER_PAIR {
            assert_eq!(refusal(&throttle, "192.0.2.2"), Some(Refusal::ServerBusy));
        }
        assert!(throttle.admit(OWNER, None, KNOWN, NOW).is_ok());
        waiting.pop();
        assert_eq!(refusal(&throttle, "192.0.2.2"), None);
    }
}
