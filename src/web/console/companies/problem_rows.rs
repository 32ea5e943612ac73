//! The problems that a company's page and the server's page list.

use jiff::Timestamp;

use crate::store::review::problems;
use crate::store::review::worklist::Topic;
use crate::store::{CompanyId, Db, SERVER};

pub struct ProblemRow {
    pub topic: Topic,
    pub since: Timestamp,
    pub detail: String,
    pub is_the_servers: bool,
}

impl ProblemRow {
    /// The company's own, and the server's.
    pub fn of(db: &Db, company: CompanyId) -> anyhow::Result<Vec<Self>> {
        let mut rows = Vec::new();
        for problem in problems::all(db)?.into_iter().filter(|problem| [company, SERVER].contains(&problem.company_id))
        {
            rows.push(Self {
                topic: Topic::Problem(problem.code),
                since: problem.since,
                detail: problems::detail(db, problem.id)?.unwrap_or_default(),
                is_the_servers: problem.company_id == SERVER,
            });
        }
        Ok(rows)
    }
}
