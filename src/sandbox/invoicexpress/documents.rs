//! InvoiceXpress's writes: drafts, changes of state and payments.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::views::{parse_date, tax_name};
use super::{InvoiceXpress, invalid, unwrapped};
use crate::sandbox::held::{HeldDocument, HeldLine, HeldState, HeldType, RepeatedUid};
use crate::sandbox::ledger::{EXEMPT_TAX, EXEMPTIONS, Refusal, TAXES, lisbon_day};
use crate::sandbox::wire::{Answer, Reply, decimal, text};

const LINE_FIELDS: [&str; 8] =
    ["name", "description", "unit_price", "quantity", "discount", "discount_amount", "unit", "tax"];
const MECHANISMS: [&str; 13] = ["CC", "CD", "TB", "MB", "DE", "NU", "CH", "CO", "CS", "LC", "PR", "TR", "OU"];

fn refused(refusal: Refusal) -> Reply {
    match refusal {
        Refusal::NotDraft => invalid("Document has been finalized e não pode ser alterado"),
        Refusal::Unregistered => invalid("A série não está registada na AT"),
        Refusal::Empty => invalid("O total tem de ser superior a zero"),
        Refusal::ExemptionMissing => invalid("Razão de isenção deve ter uma opção selecionada"),
        Refusal::ExceedsOriginal => invalid("O total das notas de crédito excede o do documento original"),
        Refusal::DateBehind(last) => invalid(&format!(
            "Date cannot be earlier than the last document of this sequence[{}]",
            last.strftime("%d %b %y")
        )),
    }
}

fn date(value: &Value) -> Answer<Date> {
    value.as_str().and_then(parse_date).ok_or_else(|| invalid("Data não é válida"))
}

impl InvoiceXpress {
    pub(super) fn create(&mut self, kind: HeldType, body: &Value, now: Timestamp) -> Answer {
        let fields = unwrapped(body, kind);
        let uid = text(&body["proprietary_uid"]).or_else(|| text(&fields["proprietary_uid"]));
        match (uid.as_ref().and_then(|uid| self.by_uid.get(uid)), self.ledger.quirks.repeated_uid) {
            (Some(at), RepeatedUid::Replays) => return Ok(self.wrapped(201, *at)),
            (Some(_), RepeatedUid::Conflicts) => {
                let reason = "There is an ongoing document creation with the provided UID";
                return Err(Reply::json(409, &json!({"reason": reason})));
            }
            _ => {}
        }
        if self.ledger.quota_exhausted {
            return Err(invalid("Atingiu o limite de criação de documentos para o período"));
        }
        let draft = self.draft(kind, fields, None)?;
        let at = self.ledger.add(draft, now);
        self.by_uid.extend(uid.map(|uid| (uid, at)));
        Ok(self.wrapped(201, at))
    }

    pub(super) fn replace(&mut self, at: usize, body: &Value) -> Answer {
        let HeldDocument { kind, state, created_at, .. } = self.ledger.documents[at];
        if state != HeldState::Draft {
            return Err(refused(Refusal::NotDraft));
        }
        // An update that leaves out a needed exemption gets M99, with no error.
        let draft = self.draft(kind, unwrapped(body, kind), Some("M99"))?;
        self.ledger.edit(at, |old| *old = HeldDocument { id: old.id.clone(), created_at, ..draft });
        Ok(self.wrapped(200, at))
    }

    fn draft(&mut self, kind: HeldType, fields: &Value, fallback_exemption: Option<&str>) -> Answer<HeldDocument> {
        let day = date(&fields["date"])?;
        if date(&fields["due_date"])? < day {
            return Err(invalid("Vencimento deve ser igual ou posterior à data do documento"));
        }
        let sequence = match text(&fields["sequence_id"]) {
            Some(id) => self.ledger.sequence_with_id(&id, kind),
            None => self.ledger.sequence_named("OUTRA", kind),
        };
        let series = sequence.ok_or_else(|| invalid("A série não corresponde ao tipo de documento"))?.name.clone();
        let items = fields["items"].as_array().into_iter().flatten();
        let lines = items.map(|item| self.line(item)).collect::<Answer<Vec<_>>>()?;
        if lines.iter().all(|line| line.amounts(false).0.is_zero()) {
            return Err(refused(Refusal::Empty));
        }
        let code = text(&fields["tax_exemption"]).or_else(|| text(&fields["tax_exemption_reason"]));
        let has_exempt_line = lines.iter().any(|line| line.tax == EXEMPT_TAX);
        let exemption = code.or(if has_exempt_line { fallback_exemption.map(Into::into) } else { None });
        if has_exempt_line && !EXEMPTIONS.split(' ').any(|known| Some(known) == exemption.as_deref()) {
            return Err(refused(Refusal::ExemptionMissing));
        }
        if !has_exempt_line && exemption.is_some() {
            return Err(invalid("Razão de isenção não se aplica a este documento"));
        }
        let parent = text(&fields["owner_invoice_id"]);
        let is_issued = |id: &String| self.ledger.find(id).is_some_and(|at| self.ledger.documents[at].number.is_some());
        if !parent.as_ref().is_none_or(is_issued) {
            return Err(invalid("Owner document must not be in draft"));
        }
        let retention = decimal(&fields["retention"]).unwrap_or_default();
        if !(Decimal::ZERO..=Decimal::new(9999, 2)).contains(&retention) {
            return Err(invalid("Retenção deve estar entre 0 e 99.99"));
        }
        let draft = HeldDocument {
            kind,
            series,
            lines,
            exemption,
            parent,
            retention,
            date: day,
            reference: text(&fields["reference"]).unwrap_or_default(),
            notes: text(&fields["observations"]).unwrap_or_default(),
            buyer: self.resolve_client(&fields["client"])?,
            echo: json!({"due_date": fields["due_date"], "rate": fields["rate"], "currency": fields["currency_code"]}),
            ..Default::default()
        };
        if self.ledger.quirks.date_checked_at_header {
            self.ledger.check_date(&draft).map_err(refused)?;
        }
        Ok(draft)
    }

    fn line(&self, item: &Value) -> Answer<HeldLine> {
        if !item.as_object().is_some_and(|item| item.keys().all(|key| LINE_FIELDS.contains(&key.as_str()))) {
            return Err(invalid("Item has an unknown attribute"));
        }
        let wrong = |field: &str| invalid(&format!("Item {field} is invalid"));
        let amount =
            |field| decimal(&item[field]).filter(|amount| *amount >= Decimal::ZERO).ok_or_else(|| wrong(field));
        let cut = |field, limit| Ok(text(&item[field]).ok_or_else(|| wrong(field))?.chars().take(limit).collect());
        // A tax that names nothing known becomes the default one, and a bare number the exempt one.
        let named = (0..TAXES.len()).find(|tax| item["tax"]["name"] == tax_name(*tax));
        let tax = if item["tax"].is_number() { EXEMPT_TAX } else { named.unwrap_or(0) };
        let discount = if item["discount"].is_null() { Decimal::ZERO } else { amount("discount")?.round_dp(4) };
        if discount > Decimal::ONE_HUNDRED {
            return Err(wrong("discount"));
        }
        let line = self.ledger.line(cut("description", 200)?, amount("quantity")?, amount("unit_price")?, tax);
        Ok(HeldLine { item: cut("name", 60)?, discount, ..line })
    }

    pub(super) fn change_state(&mut self, at: usize, body: &Value) -> Answer {
        let change = unwrapped(body, self.ledger.documents[at].kind);
        let changed = match change["state"].as_str() {
            Some("finalized") => {
                self.ledger.finalise(at).map_err(refused)?;
                true
            }
            Some("deleted") => self.ledger.change_state(at, HeldState::Draft, HeldState::Deleted),
            Some("canceled") if text(&change["message"]).is_some() => {
                self.ledger.change_state(at, HeldState::Final, HeldState::Cancelled)
            }
            _ => false,
        };
        if changed { Ok(self.wrapped(200, at)) } else { Err(invalid("CantHandle")) }
    }

    pub(super) fn pay(&mut self, at: usize, payment: &Value, now: Timestamp) -> Answer {
        let invoice = &self.ledger.documents[at];
        if invoice.kind != HeldType::FT || invoice.state != HeldState::Final {
            return Err(invalid("CantHandle"));
        }
        let wrong = |field: &str| Reply::json(422, &json!([field, "is invalid"]));
        let mechanism = text(&payment["payment_mechanism"]).unwrap_or("TB".into());
        if !MECHANISMS.contains(&mechanism.as_str()) {
            return Err(wrong("payment_mechanism"));
        }
        let series = text(&payment["serie"]).unwrap_or("OUTRA".into());
        self.ledger.sequence_named(&series, HeldType::RC).ok_or_else(|| wrong("serie"))?;
        let day = match payment.get("payment_date") {
            Some(given) => date(given)?,
            None => lisbon_day(now),
        };
        let receipt = HeldDocument {
            series,
            date: day,
            total: self.ledger.quirks.cents(decimal(&payment["amount"]).ok_or_else(|| wrong("amount"))?),
            reference: text(&payment["note"]).unwrap_or_default(),
            mechanism: Some(mechanism),
            ..Default::default()
        };
        let at = self.ledger.pay(at, receipt, now).map_err(refused)?;
        Ok(self.wrapped(200, at))
    }
}
