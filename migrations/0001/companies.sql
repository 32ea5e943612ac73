
-- Each company's sales that were not skipped, by day, so that a chart reads thirty rows however many sales there are.
CREATE TABLE sale_days (
    day TEXT NOT NULL,
    company_id INTEGER NOT NULL,
    sales INTEGER NOT NULL,
    euros INTEGER NOT NULL,
    PRIMARY KEY (day, company_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER sale_days_follow_inserts AFTER INSERT ON sales WHEN new.state <> 'skipped' BEGIN
    INSERT INTO sale_days VALUES (new.paid_on, new.company_id, 1, iif(new.currency = 'eur', new.total, 0))
        ON CONFLICT DO UPDATE SET sales = sales + 1, euros = euros + excluded.euros;
END;

CREATE TRIGGER sale_days_follow_updates AFTER UPDATE OF state, paid_on, total ON sales
WHEN (old.state = 'skipped', old.paid_on, old.total) <> (new.state = 'skipped', new.paid_on, new.total) BEGIN
    UPDATE sale_days SET sales = sales - 1, euros = euros - iif(old.currency = 'eur', old.total, 0)
        WHERE day = old.paid_on AND company_id = old.company_id AND old.state <> 'skipped';
    INSERT INTO sale_days
        SELECT new.paid_on, new.company_id, 1, iif(new.currency = 'eur', new.total, 0) WHERE new.state <> 'skipped'
        ON CONFLICT DO UPDATE SET sales = sales + 1, euros = euros + excluded.euros;
END;

-- What Stripe or a provider calls an account.
CREATE TABLE account_names (account TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Connect's authorisation codes that were sent to Stripe, hashed. Sending one twice would undo its connection.
CREATE TABLE connect_codes (code_hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- A company's latest rehearsal.
CREATE TABLE rehearsals (company_id INTEGER PRIMARY KEY REFERENCES companies, rehearsal TEXT NOT NULL) STRICT;

-- The invoices and payments of a rehearsal that is under way.
CREATE TABLE rehearsal_items (
    company_id INTEGER NOT NULL,
    stripe_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (company_id, stripe_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX rehearsal_items_left ON rehearsal_items (company_id, at) WHERE NOT done;
