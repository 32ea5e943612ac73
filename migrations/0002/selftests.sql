-- What each company's self-tests have shown. `id` is the company's. An account is named as its settings show it.
CREATE TABLE selftests (
    id INTEGER PRIMARY KEY REFERENCES companies ON DELETE CASCADE,
    -- The latest, finished or not. It can quote the provider.
    report_sealed BLOB,
    -- The account that the latest finished one tried, and whether it passed.
    tried_account TEXT,
    passed INTEGER NOT NULL DEFAULT 0,
    search_lag_ms INTEGER NOT NULL DEFAULT 0,
    -- An administrator's decision that this account may finalise without a pass.
    override_account TEXT,
    override_by TEXT,
    override_at INTEGER,
    override_note_sealed BLOB
) STRICT;

-- What an adapter does differently for one account.
CREATE TABLE lessons (
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    account TEXT NOT NULL,
    lesson TEXT NOT NULL,
    PRIMARY KEY (company_id, account, lesson)
) STRICT, WITHOUT ROWID;

-- The outlines of a company's latest failed calls: names and types, and no value.
CREATE TABLE failed_exchanges (
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    outline TEXT NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (company_id, outline)
) STRICT;
