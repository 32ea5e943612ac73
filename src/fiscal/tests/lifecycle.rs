//! Every event in every state: the rules that must hold, and the tables in `docs/architecture.md`.

use jiff::Timestamp;
use strum::{IntoEnumIterator, VariantNames};

use crate::fiscal::lifecycle::{
    Coverage, CreditEvent, CreditState, DocumentEvent, DocumentStep, Request, SaleEvent, SaleState, Transition,
};
use crate::fiscal::{Doubt, Reason, Release, Remedy, SkipReason};

/// One of each, and one for each kind of reason that the rules tell apart.
fn sale_states() -> Vec<SaleState> {
    let mut states = vec![SaleState::Pending, SaleState::Draft];
    states.extend(Request::iter().map(SaleState::Withdrawing));
    for reason in [Reason::ProviderFailed, Reason::AccountChanged] {
        states.extend(Request::iter().map(|request| SaleState::WithdrawalStuck(request, reason.clone())));
    }
    let cancelled = Reason::InvoiceCancelled { document: "FR A/1".into() };
    let reasons = [Reason::TaxIdInvalid, Reason::AccountChanged, Reason::DraftDeleted, cancelled];
    states.extend(reasons.map(|reason| SaleState::Review(vec![reason])));
    states.push(SaleState::Issued);
    states.extend([Reason::ProviderFailed, Reason::ReceiptUnknown].map(SaleState::FollowUpStuck));
    let superseded = SkipReason::Superseded { sale: "in_2".into() };
    states.extend([SkipReason::BeforeStartDate, SkipReason::ExcludedByPerson, superseded].map(SaleState::Skipped));
    states
}

fn machine_events() -> Vec<SaleEvent> {
    vec![
        SaleEvent::PaymentsChanged,
        SaleEvent::Skipped(SkipReason::ZeroTotal),
        SaleEvent::Uncovered(Doubt::StartDateMoved),
        SaleEvent::Superseded { sale: "in_2".into() },
        SaleEvent::Stopped(vec![Reason::ProviderFailed]),
        SaleEvent::DraftKept,
        SaleEvent::DraftGone(None),
        SaleEvent::DraftGone(Some(Reason::ProviderRefused)),
        SaleEvent::InvoiceIssued,
        SaleEvent::InvoiceCancelled { document: "FR A/1".into() },
        SaleEvent::DecisionsLost,
    ]
}

fn people_events() -> Vec<SaleEvent> {
    let mut events: Vec<SaleEvent> = Request::iter().map(SaleEvent::Requested).collect();
    events.extend([SaleEvent::Confirmed, SaleEvent::FollowUpDropped, SaleEvent::Replaced, SaleEvent::Unlinked]);
    events
}

#[test]
fn no_state_or_event_is_left_out_of_these_tests() {
    let states: Vec<&str> = sale_states().iter().map(Into::into).collect();
    let events: Vec<&str> = machine_events().iter().chain(&people_events()).map(Into::into).collect();
    for name in SaleState::VARIANTS {
        assert!(states.contains(name), "{name}");
    }
    for name in SaleEvent::VARIANTS {
        assert!(events.contains(name), "{name}");
    }
}

/// Whether the machine would go on to make an invoice.
fn leads_to_an_invoice(state: &SaleState) -> bool {
    matches!(state, SaleState::Pending | SaleState::Draft)
        || state.request().is_some_and(|request| !request.issues_nothing())
}

#[test]
fn promise_8_the_machine_never_issues_against_a_person_or_without_their_word() {
    for state in sale_states() {
        let is_held = state.request().is_some_and(Request::issues_nothing)
            || state.release() != Release::Retry
            || state.has_invoice()
            || state == SaleState::Skipped(SkipReason::ExcludedByPerson);
        if !is_held {
            continue;
        }
        for event in machine_events() {
            match state.next(&event) {
                Transition::To(next) => assert!(!leads_to_an_invoice(&next), "{state:?} + {event:?} = {next:?}"),
                Transition::Ignore => {}
                Transition::Refuse(refusal) => panic!("{state:?} + {event:?} is refused: {refusal}"),
            }
        }
    }
}

#[test]
fn promise_8_a_waiting_link_or_exclusion_survives_failures_and_retries() {
    let failure = SaleEvent::Stopped(vec![Reason::ProviderFailed]);
    for request in [Request::Link, Request::Exclude] {
        let mut state = SaleState::Withdrawing(request);
        for event in [&failure, &SaleEvent::Requested(Request::Retry), &SaleEvent::PaymentsChanged, &failure] {
            if let Transition::To(next) = state.next(event) {
                state = next;
            }
            assert_eq!(state.request(), Some(request), "after {event:?}");
        }
        assert!(state.permits(&SaleEvent::Requested(Request::Decide)).is_err());
    }
}

#[test]
fn promise_8_only_a_replacement_plans_a_sale_that_has_or_had_an_invoice() {
    for state in sale_states().iter().filter(|state| state.has_invoice() || state.release() == Release::Replacement) {
        for event in people_events().iter().filter(|event| **event != SaleEvent::Replaced) {
            if let Transition::To(next) = state.next(event) {
                assert!(!leads_to_an_invoice(&next), "{state:?} + {event:?} = {next:?}");
            }
        }
    }
}

#[test]
fn every_state_that_waits_for_a_person_has_a_way_out() {
    for state in sale_states().iter().filter(|state| !state.reasons().is_empty()) {
        assert!(people_events().iter().any(|event| matches!(state.next(event), Transition::To(_))), "{state:?}");
    }
}

#[test]
fn a_document_keeps_its_id_and_a_draft_being_deleted_is_never_verified() {
    let drafted = DocumentStep::Drafted { id: "1".into() };
    assert_eq!(drafted.next(&DocumentEvent::SeenFinal { id: "2".into(), number: None }), None);
    let deleting = drafted.next(&DocumentEvent::DeletionStarted).unwrap();
    assert_eq!(deleting.next(&DocumentEvent::Verified { id: "1".into() }), None);
}

fn sale_state_label(state: &SaleState) -> String {
    let name = <&str>::from(state);
    let asks_to_confirm = state.reasons().iter().any(|reason| reason.remedies().contains(&Remedy::Confirm));
    let detail = match state {
        SaleState::Withdrawing(request) => request.to_string(),
        SaleState::WithdrawalStuck(request, _) => request.to_string(),
        SaleState::Review(_) if state.release() == Release::Replacement => "replace".to_owned(),
        SaleState::Review(_) if state.release() == Release::Confirmation => "confirm".to_owned(),
        SaleState::Review(_) if asks_to_confirm => "retry or confirm".to_owned(),
        SaleState::Review(_) => "retry".to_owned(),
        SaleState::Skipped(SkipReason::ExcludedByPerson) => "person".to_owned(),
        SaleState::Skipped(SkipReason::Superseded { .. }) => "superseded".to_owned(),
        SaleState::Skipped(_) => "settings".to_owned(),
        _ => return name.to_owned(),
    };
    format!("{name}({detail})")
}

fn sale_event_label(event: &SaleEvent) -> String {
    match event {
        SaleEvent::Requested(request) => format!("Requested({request})"),
        SaleEvent::DraftGone(Some(_)) => "DraftGone(reason)".to_owned(),
        event => <&str>::from(event).to_owned(),
    }
}

/// A line of a table: an event, the states that it moves, and where to.
struct Row {
    event: String,
    from: Vec<String>,
    to: String,
}

#[derive(Default)]
struct Table(Vec<Row>);

impl Table {
    fn add(&mut self, event: &str, from: &str, to: &str) {
        if !self.0.iter().any(|row| row.event == event && row.to == to) {
            self.0.push(Row { event: event.to_owned(), from: Vec::new(), to: to.to_owned() });
        }
        let row = self.0.iter_mut().find(|row| row.event == event && row.to == to).unwrap();
        if !row.from.iter().any(|known| known == from) {
            row.from.push(from.to_owned());
        }
    }

    /// Names a state without its details where every one of `all` with that name is listed.
    fn shorten(&mut self, all: &[String]) {
        let name_of = |label: &str| label.split('(').next().unwrap().to_owned();
        for row in &mut self.0 {
            let is_whole = |name: &str| all.iter().all(|label| name_of(label) != name || row.from.contains(label));
            let shortest = |label: &String| if is_whole(&name_of(label)) { name_of(label) } else { label.clone() };
            let mut from: Vec<String> = row.from.iter().map(shortest).collect();
            from.dedup();
            row.from = from;
        }
    }

    fn markdown(&self) -> String {
        let mut text = "| Event | From | To |\n|---|---|---|\n".to_owned();
        for row in &self.0 {
            text.push_str(&format!("| {} | {} | {} |\n", row.event, row.from.join(", "), row.to));
        }
        text
    }
}

fn sale_table() -> String {
    let mut table = Table::default();
    for event in [machine_events(), people_events()].concat() {
        for state in sale_states() {
            let Transition::To(next) = state.next(&event) else { continue };
            let keeps_request = state.request().is_some() && state.request() == next.request();
            let to = if keeps_request { format!("{}(same)", <&str>::from(&next)) } else { sale_state_label(&next) };
            table.add(&sale_event_label(&event), &sale_state_label(&state), &to);
        }
    }
    table.shorten(&sale_states().iter().map(sale_state_label).collect::<Vec<_>>());
    table.markdown()
}

fn credit_table() -> String {
    use CreditState::{Approved, Dismissed, Issued, NotDue, Proposed, Review};
    let mut events: Vec<CreditEvent> = Coverage::iter().map(CreditEvent::Reassessed).collect();
    events.extend([CreditEvent::Stopped(Reason::CreditExceeds), CreditEvent::ApprovalLost]);
    events.extend([CreditEvent::Approved, CreditEvent::Dismissed, CreditEvent::Reopened, CreditEvent::Relinked]);
    let mut table = Table::default();
    for event in events {
        let label = match &event {
            CreditEvent::Reassessed(coverage) => format!("Reassessed({coverage:?})"),
            event => <&str>::from(event).to_owned(),
        };
        for state in [NotDue, Proposed, Approved, Review(Reason::CreditExceeds), Issued, Dismissed] {
            if let Transition::To(next) = state.next(&event) {
                table.add(&label, (&state).into(), (&next).into());
            }
        }
    }
    table.markdown()
}

fn document_table() -> String {
    let id = || "1".to_owned();
    let steps = [
        DocumentStep::Creating { search_not_before: None },
        DocumentStep::Filling { id: id() },
        DocumentStep::Paused { id: id(), read_not_before: None },
        DocumentStep::Drafted { id: id() },
        DocumentStep::Deleting { id: id() },
        DocumentStep::Final { id: id(), number: None },
        DocumentStep::Cancelled { id: id(), number: None },
    ];
    let events = [
        DocumentEvent::ReplyLost { search_not_before: Timestamp::UNIX_EPOCH },
        DocumentEvent::Created { id: id() },
        DocumentEvent::FillingPaused,
        DocumentEvent::FillingResumed,
        DocumentEvent::Verified { id: id() },
        DocumentEvent::DeletionStarted,
        DocumentEvent::SeenFinal { id: id(), number: None },
        DocumentEvent::SeenCancelled { id: id(), number: None },
    ];
    let mut table = Table::default();
    for event in &events {
        for step in &steps {
            if let Some(next) = step.next(event) {
                table.add(event.into(), step.name(), next.name());
            }
        }
    }
    table.markdown()
}

#[test]
fn the_architecture_page_prints_the_tables() {
    let page = include_str!("../../../docs/architecture.md");
    let missing: Vec<String> =
        [sale_table(), credit_table(), document_table()].into_iter().filter(|table| !page.contains(table)).collect();
    assert!(missing.is_empty(), "put these in docs/architecture.md:\n\n{}", missing.join("\n"));
}
