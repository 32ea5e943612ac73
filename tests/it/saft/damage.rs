//! Seeded damage to a file: the reader never panics, and never takes part of a file for the whole.

use fastrand::Rng;
use faturista::fiscal::Cents;

use super::{march, read};

const ROUNDS: u64 = 1500;
const INSERTS: [&[u8]; 14] = [
    b"<",
    b">",
    b"&",
    b"&#0;",
    b"&#x110000;",
    b"\xff",
    b"\0",
    b"<!--",
    b"<![CDATA[",
    b"<?xml encoding='UTF-16'?>",
    b"</Invoice>",
    b"99999999999999999999999999999",
    b"-",
    b"E99",
];

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    // The start decides the encoding and the kind of file, so it gets more than its share.
    let reach = if rng.u8(..5) == 0 { bytes.len().min(60) } else { bytes.len() };
    let at = rng.usize(..=reach);
    let end = bytes.len().min(at + rng.usize(1..400));
    match rng.u8(..5) {
        0 if at < bytes.len() => bytes[at] = rng.u8(..),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 if at < bytes.len() => bytes[at] ^= 1 << rng.u8(..8),
        _ => drop(bytes.splice(at..at, INSERTS[rng.usize(..INSERTS.len())].to_vec())),
    }
}

#[test]
fn a_damaged_file_is_refused_in_words_or_read_consistently() {
    let whole = march().bytes();
    let mut refused = 0;
    for seed in 0..ROUNDS {
        let (mut rng, mut bytes) = (Rng::with_seed(seed), whole.clone());
        for _ in 0..rng.u8(1..=3) {
            damage(&mut bytes, &mut rng);
        }
        match read(&bytes) {
            Ok((summary, invoices)) => {
                let count: u64 = summary.documents.iter().map(|tally| tally.count).sum();
                assert_eq!(count, invoices.len() as u64, "seed {seed}");
                assert!(count == 4 || !summary.control_totals_agree, "seed {seed} lost a document unnoticed");
                let tallied: Cents = summary.documents.iter().map(|tally| tally.gross).sum();
                let handed_over: Cents = invoices.iter().map(|invoice| invoice.gross).sum();
                assert!((tallied - handed_over).abs() <= Cents(1), "seed {seed}");
            }
            Err(refusal) => {
                refused += 1;
                let said = refusal.to_string();
                assert!(!said.contains('⟦') && !said.contains("123456789"), "seed {seed}: {said}");
            }
        }
    }
    assert!((ROUNDS / 2..ROUNDS).contains(&refused), "{refused} were refused");
}

#[test]
fn a_damaged_zip_is_refused_or_gives_the_true_figures() {
    let whole = march().zipped();
    let wanted = read(&whole).unwrap();
    for seed in 0..ROUNDS {
        let mut bytes = whole.clone();
        damage(&mut bytes, &mut Rng::with_seed(seed));
        assert!(read(&bytes).ok().is_none_or(|found| found == wanted), "seed {seed}");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = march().bytes();
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let length = rng.usize(..whole.trim_ascii_end().len());
        assert!(read(&whole[..length]).is_err(), "cut at {length}");
    }
}
