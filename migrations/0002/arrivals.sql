-- Events of a burst, acknowledged and not yet in `events` and `jobs`. It has no index, so a row costs one append.
CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL,
    stripe_id TEXT NOT NULL,
    type TEXT NOT NULL,
    job_kind TEXT,
    subject TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    paid_at INTEGER,
    received_at INTEGER NOT NULL
) STRICT;
