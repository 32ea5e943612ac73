//! What a SAF-T shows otherwise than our records, and the findings that make it a difference of the close.

use std::collections::HashSet;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;
use strum::IntoEnumIterator;

use super::agreement::Disagreement;
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::fiscal::money::in_euros;
use crate::saft::Invoice;
use crate::store::closing::saft_checks::OwnDocument;
use crate::store::review::findings::{self, DocumentLabel, FindingKind, NewFinding};
use crate::store::{CompanyId, Db, SaleId};
use crate::words::{self, Args, Language};

/// For one month. A wrong export must not bury the queue, so the rest become one finding.
const MAX_FINDINGS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    MissingFromSaft,
    SaftDiffers,
    NumberGap,
    NumberRepeated,
    UnknownDocument,
}

impl Kind {
    fn finding(self) -> FindingKind {
        match self {
            Self::MissingFromSaft => FindingKind::MissingFromSaft,
            Self::SaftDiffers => FindingKind::SaftDiffers,
            Self::NumberGap => FindingKind::NumberGap,
            Self::NumberRepeated => FindingKind::NumberRepeated,
            Self::UnknownDocument => FindingKind::UnknownDocument,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Discrepancy {
    pub kind: Kind,
    pub number: String,
    pub day: Date,
    pub total: Option<Cents>,
    #[serde(flatten)]
    pub disagreement: Option<Disagreement>,
    #[serde(skip)]
    pub sale_id: Option<SaleId>,
}

impl Discrepancy {
    pub(super) fn new(kind: Kind, number: &str, day: Date) -> Self {
        Self { kind, number: number.to_owned(), day, total: None, disagreement: None, sale_id: None }
    }

    pub(super) fn of_own(kind: Kind, own: &OwnDocument, day: Date) -> Self {
        Self { total: Some(own.total), sale_id: Some(own.sale_id), ..Self::new(kind, &own.number, day) }
    }

    pub(super) fn stranger(shown: &Invoice) -> Self {
        Self { total: Some(shown.gross), ..Self::new(Kind::UnknownDocument, &shown.number, shown.date) }
    }

    pub fn say(&self, language: Language) -> String {
        language.say(&format!("finding-{}", self.kind), &self.args())
    }

    fn args(&self) -> Args {
        let mut args = words::args([("document", &self.number)]);
        if let Some(total) = self.total {
            args.extend(words::args([("total", &in_euros(total))]));
        }
        if let Some(Disagreement { aspect, ours, theirs }) = &self.disagreement {
            args.extend(words::args([("aspect", aspect), ("ours", ours), ("theirs", theirs)]));
        }
        args
    }

    /// The same in each check of the month, so that an explanation outlives a new file.
    fn subject(&self, month: Month) -> String {
        match &self.disagreement {
            Some(disagreement) => format!("{month} {} {}", self.number, disagreement.aspect),
            None => format!("{month} {}", self.number),
        }
    }
}

/// Makes the month's findings about its SAF-T those of this check.
pub fn record(db: &Db, company: CompanyId, month: Month, found: &[Discrepancy], totals_agree: bool) -> Result<()> {
    // The comparison with the provider has told of these strangers already.
    let strays = findings::of_kind(db, company, FindingKind::DocumentWithoutPayment)?;
    let told: HashSet<String> = strays.into_iter().filter_map(|finding| finding.document_number).collect();
    let mut untold = found.iter().filter(|it| it.kind != Kind::UnknownDocument || !told.contains(&it.number));

    let mut current = HashSet::new();
    for discrepancy in untold.by_ref().take(MAX_FINDINGS) {
        let (kind, subject) = (discrepancy.kind.finding(), discrepancy.subject(month));
        let finding = NewFinding::new(company, kind, &subject, discrepancy.day, discrepancy.args());
        let label = DocumentLabel {
            kind: discrepancy.number.get(..2).and_then(|kind| kind.parse().ok()).unwrap_or_default(),
            number: Some(discrepancy.number.clone()),
        };
        findings::open(db, &NewFinding { sale_id: discrepancy.sale_id, document: Some(label), ..finding })?;
        current.insert((kind, subject));
    }
    for kind in Kind::iter().map(Kind::finding) {
        for earlier in findings::of_kind(db, company, kind)? {
            if Month::of(earlier.day) == month && !current.contains(&(kind, earlier.subject.clone())) {
                findings::close(db, company, kind, &earlier.subject)?;
            }
        }
    }

    let name = month.to_string();
    let of_month = |kind, args| NewFinding::new(company, kind, &name, month.last_day(), args);
    let more = untold.count();
    let args = words::args([("month", &month), ("count", &more)]);
    findings::set(db, more > 0, &of_month(FindingKind::SaftMoreDifferences, args))?;
    findings::set(db, !totals_agree, &of_month(FindingKind::SaftControlTotals, words::args([("month", &month)])))
}
