-- The sign-offs that an administrator withdrew.
CREATE TABLE reopenings (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    month TEXT NOT NULL,
    signed_by TEXT NOT NULL,
    signed_at INTEGER NOT NULL,
    figures TEXT NOT NULL,
    balanced INTEGER NOT NULL,
    note_sealed BLOB,
    reopened_by TEXT NOT NULL,
    reopened_at INTEGER NOT NULL
) STRICT;
CREATE INDEX reopenings_of_month ON reopenings (company_id, month);
