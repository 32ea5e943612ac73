-- The one row says where the data is served from, and how far its clock has come.
CREATE TABLE installation (
    -- Hashes of the system's machine id and of the hardware's UUID, where they could be read.
    machine_id TEXT,
    hardware_id TEXT,
    -- When a person last confirmed that no other server runs on this data.
    taken_over_at INTEGER,
    -- The latest entry of the databases that restores have replaced, whose decisions this one carries.
    known_until INTEGER,
    -- The latest time at which a job ran, to the minute.
    latest_time INTEGER NOT NULL,
    -- The latest entry of settings_history that was made before the clock came into doubt.
    trusted_settings INTEGER NOT NULL,
    -- The clock has jumped, so stored times may be wrong. They are corrected once Stripe agrees with it.
    clock_in_doubt INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO installation (latest_time, trusted_settings)
SELECT coalesce(max(read_at), 0), (SELECT coalesce(max(id), 0) FROM settings_history) FROM sync_cursors;

-- What people decided about the sales from before this time may have been lost, or decided on another server.
ALTER TABLE companies ADD COLUMN records_lost_until INTEGER;
-- That time came from a clock which has not been compared with Stripe's since.
ALTER TABLE companies ADD COLUMN hold_unchecked INTEGER NOT NULL DEFAULT 0;

-- The invoices and payments about which a database that a restore replaced knew more.
CREATE TABLE restore_holds (
    stripe_id TEXT PRIMARY KEY,
    doubt TEXT NOT NULL,
    -- The numbers of the documents that it had.
    documents TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Company 0 is the server itself. Its problems stop every company.
CREATE TABLE new_problems (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL,
    code TEXT NOT NULL,
    -- The kind of job that has to succeed to clear it; empty for any.
    job_kind TEXT NOT NULL,
    since INTEGER NOT NULL,
    detail_sealed BLOB,
    UNIQUE (company_id, code, job_kind)
) STRICT;
INSERT INTO new_problems SELECT id, company_id, code, job_kind, since, detail_sealed FROM problems;
DROP TABLE problems;
ALTER TABLE new_problems RENAME TO problems;
