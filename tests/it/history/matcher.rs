//! The matcher, on messy years and on the cases that they do not have.

use faturista::fiscal::Cents;
use faturista::fiscal::matching::{self, Clue, Identity, Issued, Outcome, Paid, Quotes, Verdict};
use jiff::ToSpan;
use jiff::civil::date;

use super::years::{Score, TRADES, Year, hash};

fn ana() -> Identity {
    Identity::new(Some("PT 199 999 996"), Some("Ana Exemplo"), &hash)
}

fn paid(id: &str, day: i32, total: i64, buyer: Identity) -> Paid {
    let ids = vec![Quotes::fingerprint(id, &hash)];
    Paid { day: date(2026, 3, 1) + day.days(), total: Cents(total), ids, buyer, ..Paid::default() }
}

fn invoice(number: &str, day: i32, total: i64, text: &str, buyer: Identity) -> Issued {
    let quotes = Quotes::in_texts([text], &hash);
    let (day, total) = (date(2026, 3, 1) + day.days(), Cents(total));
    Issued { number: number.into(), day, total, tax: total * 23 / 123, quotes, buyer, ..Issued::default() }
}

fn note(day: i32, total: i64, corrects: Option<&str>) -> Issued {
    Issued { is_credit_note: true, corrects: corrects.map(Into::into), ..invoice("NC A/1", day, total, "", ana()) }
}

fn outcome(payment: Paid, documents: &[Issued]) -> Outcome {
    matching::match_up(&[payment], documents).outcomes.remove(0)
}

/// With `--nocapture`, it prints the table of `docs/history.md`.
#[test]
fn on_messy_years_no_match_is_wrong_and_no_gap_or_double_is_hidden() {
    let scores = TRADES.map(|trade| {
        let mut score = Score::default();
        for seed in 0..5 {
            let year = Year::new(trade, 2000, seed);
            let found = matching::match_up(&year.payments, &year.documents);
            let mut given: Vec<_> = found.outcomes.iter().flat_map(|outcome| &outcome.documents).collect();
            given.extend(&found.without_payment);
            given.sort_unstable();
            assert!(given.windows(2).all(|pair| pair[0] != pair[1]), "a document goes to one payment");
            year.add_to(&mut score, &found);
        }
        (trade.name, score)
    });
    println!("{}", Score::HEADING);
    scores.iter().for_each(|(name, score)| println!("{}", score.row(name)));
    for (name, score) in scores {
        assert_eq!((score.wrong, score.hidden), (0, 0), "{name}");
        assert!(score.found * 100 >= score.pairs * 95, "{name}");
    }
}

#[test]
fn a_quote_counts_however_it_is_typed() {
    let texts = [
        ("pi_3AbC", "STRIPE:PI_3ABC."),
        ("in_1x", "in_1x-2"),
        ("ch_9z", "stripe_ch_9z"),
        ("A1B2-0007", "n.º a1b2-0007"),
    ];
    for (id, text) in texts {
        let found = outcome(paid(id, 0, 1230, ana()), &[invoice("FR A/1", 200, 1230, text, Identity::default())]);
        assert_eq!((found.verdict, found.why), (Verdict::Matched, vec![Clue::Quoted]), "{text}");
    }
    let longer = [invoice("FR A/1", 200, 1230, "pi_3AbCd", Identity::default())];
    assert_eq!(outcome(paid("pi_3AbC", 0, 1230, ana()), &longer).verdict, Verdict::Missing);
}

#[test]
fn a_hundred_buyers_at_one_price_on_one_day_each_get_their_own() {
    let buyer = |number: i32| Identity::new(Some(&(200_000_000 + number).to_string()), None, &hash);
    let payments: Vec<_> = (0..100).map(|number| paid(&format!("pi_{number}"), 0, 990, buyer(number))).collect();
    let named: Vec<_> =
        (1..100).rev().map(|number| invoice(&format!("A/{number}"), 1, 990, "", buyer(number))).collect();
    let found = matching::match_up(&payments, &named).outcomes;
    assert_eq!((found[0].verdict, &found[0].why), (Verdict::Missing, &vec![]));
    assert!((1..100).all(|at| found[at].verdict == Verdict::Matched && found[at].documents == [99 - at]));

    let nameless: Vec<_> = named.into_iter().map(|named| Issued { buyer: Identity::default(), ..named }).collect();
    let found = matching::match_up(&payments, &nameless).outcomes;
    let (probable, rest): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| found.verdict == Verdict::Probable);
    assert_eq!((probable.len(), rest[0].verdict, &rest[0].why), (99, Verdict::Missing, &vec![Clue::Contested]));
}

#[test]
fn several_documents_are_a_split_or_a_double_and_one_for_several_payments_is_only_probable() {
    let part = |number, total| invoice(number, 0, total, "pi_1", ana());
    let split = outcome(paid("pi_1", 0, 1230, ana()), &[part("A/1", 1000), part("A/2", 230)]);
    assert_eq!((split.verdict, split.why), (Verdict::Matched, vec![Clue::Quoted, Clue::Split]));

    let double = outcome(paid("pi_1", 0, 1230, ana()), &[part("A/1", 1230), invoice("B/1", 2, 1230, "", ana())]);
    assert_eq!((double.verdict, double.vat_at_stake), (Verdict::Duplicated, Some(Cents(-230))));

    let payments = [paid("pi_1", 0, 500, ana()), paid("pi_2", 1, 730, ana())];
    let shared = matching::match_up(&payments, &[invoice("A/1", 5, 1230, "pi_1, pi_2", ana())]);
    assert!(shared.outcomes.iter().all(|found| found.verdict == Verdict::Probable));
}

#[test]
fn credit_notes_undo_an_invoice_correct_it_or_cover_a_refund() {
    let payment = |refunded| Paid { tax: Some(Cents(230)), refunded: Cents(refunded), ..paid("pi_1", 0, 1230, ana()) };
    let first = |total| invoice("FR A/001", 0, total, "", ana());

    let undone = outcome(payment(0), &[first(1230), note(1, 1230, Some("fr a/1"))]);
    assert_eq!((undone.verdict, undone.why), (Verdict::Missing, vec![Clue::Credited]));
    assert_eq!(undone.vat_at_stake, Some(Cents(230)));

    let refunded = outcome(payment(1230), &[first(1230), note(9, 1230, Some("FR A/001"))]);
    assert_eq!((refunded.verdict, refunded.uncredited), (Verdict::Matched, Cents::ZERO));

    let in_part = outcome(payment(1230), &[first(1230), note(9, 615, None)]);
    assert_eq!((in_part.uncredited, in_part.uncredited_vat), (Cents(615), Cents(115)));

    let too_high = invoice("FR A/1", 0, 2460, "pi_1", ana());
    assert_eq!(outcome(payment(0), &[too_high, note(1, 1230, Some("FR A/1"))]).verdict, Verdict::Matched);

    let which = outcome(payment(0), &[first(1230), invoice("FR A/2", 1, 1230, "", ana()), note(1, 1230, None)]);
    assert_eq!((which.verdict, which.documents), (Verdict::Probable, vec![1]));
}

#[test]
fn an_invoice_on_terms_another_currency_and_catching_up_are_found() {
    let on_terms = Paid { billed_on: Some(date(2026, 3, 1)), ..paid("in_1", 60, 1230, ana()) };
    assert_eq!(outcome(on_terms, &[invoice("FT A/1", 0, 1230, "", ana())]).verdict, Verdict::Matched);

    let dollars = Paid { is_converted: true, ..paid("in_1", 0, 10_000, ana()) };
    assert_eq!(outcome(dollars.clone(), &[invoice("FT A/1", 0, 10_150, "in_1", ana())]).verdict, Verdict::Matched);
    assert_eq!(outcome(dollars, &[invoice("FT A/1", 0, 11_000, "in_1", ana())]).verdict, Verdict::Differs);

    let payments = [paid("pi_1", 0, 1230, ana()), paid("pi_2", 200, 77, Identity::default())];
    let late = matching::match_up(&payments, &[invoice("FR A/1", 150, 1230, "", ana())]).outcomes.remove(0);
    assert_eq!((late.verdict, late.why), (Verdict::Probable, vec![Clue::SameBuyer, Clue::FarApart]));
}

#[test]
fn late_invoices_that_shift_a_subscribers_pairs_leave_none_of_them_sure() {
    let payments = [0, 31, 61].map(|day| paid(&format!("in_{day}"), day, 990, ana()));
    let at_month_end = [30, 60].map(|day| invoice(&format!("A/{day}"), day, 990, "", ana()));
    let found = matching::match_up(&payments, &at_month_end).outcomes;
    assert!(found.iter().all(|found| found.verdict != Verdict::Matched), "{found:?}");
}

#[test]
fn a_credited_invoice_that_may_have_been_made_again_is_only_probable() {
    let refunded = Paid { refunded: Cents(1230), ..paid("pi_1", 0, 1230, ana()) };
    let again = invoice("FR A/2", 1, 1230, "", Identity::default());
    let found = outcome(refunded, &[invoice("FR A/1", 0, 1230, "", ana()), note(1, 1230, Some("FR A/1")), again]);
    assert_eq!((found.verdict, found.why), (Verdict::Probable, vec![Clue::SameTaxId, Clue::MaybeReplaced]));
}
