-- Times are Unix milliseconds, days are YYYY-MM-DD and amounts are minor units.
-- A column named *_sealed is encrypted with the master key and bound to its table and its row's id.

CREATE TABLE server_settings (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    value_sealed BLOB
) STRICT;

-- Rises with every change of settings, so that a running server notices another process's.
CREATE TABLE settings_revision (revision INTEGER NOT NULL) STRICT;
INSERT INTO settings_revision VALUES (0);

CREATE TABLE companies (
    id INTEGER PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    settings TEXT NOT NULL,
    secrets_sealed BLOB,
    hash_key_sealed BLOB,
    -- Whose accounts the credentials open, once an API has told.
    stripe_account TEXT,
    provider_account TEXT
) STRICT;

CREATE TABLE settings_history (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    settings TEXT NOT NULL
) STRICT;
CREATE INDEX settings_history_of_company ON settings_history (company_id);

CREATE TABLE problems (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    code TEXT NOT NULL,
    -- The kind of job that has to succeed to clear it; empty for any.
    job_kind TEXT NOT NULL,
    since INTEGER NOT NULL,
    detail_sealed BLOB,
    UNIQUE (company_id, code, job_kind)
) STRICT;

CREATE TABLE provider_memory (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    name_hash BLOB NOT NULL,
    value_sealed BLOB,
    UNIQUE (company_id, name_hash)
) STRICT;

-- An owner is a company's id, or 0 for the server itself.
CREATE TABLE lanes (
    owner INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    width INTEGER NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    held_until INTEGER NOT NULL DEFAULT 0,
    strikes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (owner, lane)
) STRICT, WITHOUT ROWID;

-- A finished job is deleted.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    owner INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    rank INTEGER NOT NULL,
    state TEXT NOT NULL,
    run_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    wakes INTEGER NOT NULL DEFAULT 0,
    hint INTEGER,
    progress TEXT,
    UNIQUE (subject, owner, kind)
) STRICT;
CREATE INDEX jobs_due ON jobs (owner, lane, rank) WHERE state = 'due';
CREATE INDEX jobs_not_due ON jobs (state, run_at) WHERE state <> 'due';

-- An event's state is that of its job. One without a job kind was ignored.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL,
    stripe_id TEXT NOT NULL,
    type TEXT NOT NULL,
    job_kind TEXT,
    subject TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    -- Found by the sweep, not delivered.
    swept INTEGER NOT NULL,
    UNIQUE (stripe_id, company_id)
) STRICT;
CREATE INDEX events_of_company ON events (company_id);

-- Deliveries that caused no work. Company 0 is the Connect endpoint.
CREATE TABLE delivery_counts (
    company_id INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    count INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (company_id, outcome)
) STRICT, WITHOUT ROWID;

CREATE TABLE sales (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    source TEXT NOT NULL,
    live INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('pending', 'draft', 'issued', 'review', 'skipped')),
    -- Rises with every change, so that a person acts only on what they saw.
    version INTEGER NOT NULL DEFAULT 1,
    reasons TEXT NOT NULL DEFAULT '[]',
    -- The same for all the sales that one fix would release.
    cause TEXT NOT NULL DEFAULT '',
    paid_at INTEGER NOT NULL,
    -- In the company's time zone.
    paid_on TEXT NOT NULL,
    currency TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    paid INTEGER NOT NULL,
    payments TEXT NOT NULL,
    origins TEXT NOT NULL,
    customer TEXT,
    subscription TEXT,
    exchange TEXT,
    -- 1, and one more for each replacement of its document.
    generation INTEGER NOT NULL DEFAULT 1,
    tax_id_hash BLOB,
    email_hash BLOB,
    decisions_sealed BLOB,
    -- What a person asked for, until the sale's draft has been withdrawn.
    request_sealed BLOB,
    UNIQUE (stripe_id, company_id)
) STRICT;
CREATE INDEX sales_by_time ON sales (paid_at);
CREATE INDEX sales_of_company ON sales (company_id, paid_at);
CREATE INDEX sales_open ON sales (company_id, state, cause, paid_on, paid_at, currency, total)
    WHERE state IN ('pending', 'draft', 'review');
CREATE INDEX sales_skipped ON sales (paid_at, company_id, state) WHERE state = 'skipped';
CREATE INDEX sales_by_tax_id ON sales (tax_id_hash, paid_at) WHERE tax_id_hash IS NOT NULL;
CREATE INDEX sales_by_email ON sales (email_hash, paid_at) WHERE email_hash IS NOT NULL;
CREATE INDEX sales_of_subscription ON sales (subscription) WHERE subscription IS NOT NULL;

-- A payment belongs to one sale.
CREATE TABLE claims (
    stripe_id TEXT NOT NULL,
    company_id INTEGER NOT NULL,
    sale_id INTEGER NOT NULL REFERENCES sales,
    PRIMARY KEY (stripe_id, company_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE buyer_corrections (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    customer TEXT NOT NULL,
    correction_sealed BLOB,
    UNIQUE (company_id, customer)
) STRICT;

-- The taxes that Stripe has applied, each as the condition of the rule that would cover it.
CREATE TABLE tax_sightings (
    company_id INTEGER NOT NULL REFERENCES companies,
    condition TEXT NOT NULL,
    rate_id TEXT NOT NULL,
    sales INTEGER NOT NULL,
    PRIMARY KEY (company_id, condition, rate_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    payment TEXT NOT NULL,
    -- Empty until the payment's sale is known.
    sale_id INTEGER REFERENCES sales,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    credit TEXT NOT NULL DEFAULT 'none'
        CHECK (credit IN ('none', 'proposed', 'approved', 'issued', 'dismissed', 'review')),
    version INTEGER NOT NULL DEFAULT 1,
    reasons TEXT NOT NULL DEFAULT '[]',
    -- How Stripe's own credit note splits it, by invoice line.
    stripe_split TEXT NOT NULL DEFAULT '[]',
    approval_sealed BLOB,
    UNIQUE (stripe_id, company_id)
) STRICT;
CREATE INDEX refunds_of_sale ON refunds (sale_id);
CREATE INDEX refunds_without_sale ON refunds (payment) WHERE sale_id IS NULL;
CREATE INDEX refunds_of_company ON refunds (company_id, created_at);
CREATE INDEX refunds_open ON refunds (credit, company_id) WHERE credit IN ('proposed', 'approved', 'review');

CREATE TABLE disputes (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    payment TEXT NOT NULL,
    sale_id INTEGER REFERENCES sales,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (stripe_id, company_id)
) STRICT;
CREATE INDEX disputes_of_sale ON disputes (sale_id);
CREATE INDEX disputes_without_sale ON disputes (payment) WHERE sale_id IS NULL;

-- A row starts as the intent to issue, and is deleted only when nothing of it exists at the provider.
-- An id is never reused, since a running job may still hold a row that a person's action deleted.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    company_id INTEGER NOT NULL REFERENCES companies,
    sale_id INTEGER NOT NULL REFERENCES sales,
    refund_id INTEGER REFERENCES refunds,
    -- The invoice that a receipt pays or a credit note corrects.
    parent_id INTEGER,
    kind TEXT NOT NULL CHECK (kind IN ('FT', 'FR', 'RC', 'NC')),
    step TEXT NOT NULL CHECK (step IN ('creating', 'filling', 'paused', 'drafted', 'final', 'cancelled')),
    reference TEXT NOT NULL,
    request_key TEXT NOT NULL,
    account TEXT NOT NULL,
    provider_id TEXT,
    series TEXT NOT NULL,
    number TEXT,
    date TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    -- The document's VAT less Stripe's.
    rounding INTEGER NOT NULL DEFAULT 0,
    vat TEXT NOT NULL DEFAULT '[]',
    finalise INTEGER NOT NULL,
    wants_receipt INTEGER NOT NULL,
    mail TEXT NOT NULL CHECK (mail IN ('none', 'due', 'sending', 'sent')),
    by_hand INTEGER NOT NULL,
    replaced INTEGER NOT NULL DEFAULT 0,
    buyer_hash BLOB,
    -- After a write of unknown outcome: when the provider's search can be trusted again.
    look_after INTEGER,
    created_at INTEGER NOT NULL,
    plan_sealed BLOB,
    CHECK (step = 'creating' OR provider_id IS NOT NULL)
) STRICT;
CREATE INDEX documents_of_sale ON documents (sale_id);
CREATE INDEX documents_of_company ON documents (company_id, date);
CREATE INDEX documents_by_number ON documents (number COLLATE NOCASE) WHERE number IS NOT NULL;
-- Receipts are numbered apart from other documents, and one receipt can pay several invoices.
CREATE UNIQUE INDEX documents_at_provider ON documents (provider_id, account) WHERE kind <> 'RC';
CREATE UNIQUE INDEX one_invoice_per_sale ON documents (sale_id)
    WHERE kind IN ('FT', 'FR') AND step <> 'cancelled' AND NOT by_hand AND NOT replaced;
CREATE UNIQUE INDEX one_receipt_per_invoice ON documents (parent_id)
    WHERE kind = 'RC' AND step <> 'cancelled' AND NOT by_hand;
CREATE UNIQUE INDEX one_credit_note_per_refund ON documents (refund_id)
    WHERE refund_id IS NOT NULL AND step <> 'cancelled' AND NOT by_hand;

-- The latest date that each series is known to have reached.
CREATE TABLE series_dates (
    company_id INTEGER NOT NULL REFERENCES companies,
    account TEXT NOT NULL,
    series TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    date TEXT NOT NULL,
    PRIMARY KEY (company_id, account, series, kind)
) STRICT, WITHOUT ROWID;

CREATE TABLE timeline (
    id INTEGER PRIMARY KEY,
    sale_id INTEGER NOT NULL REFERENCES sales,
    at INTEGER NOT NULL,
    code TEXT NOT NULL,
    args TEXT NOT NULL,
    actor TEXT,
    detail_sealed BLOB
) STRICT;
CREATE INDEX timeline_of_sale ON timeline (sale_id);

-- Something for a person to look at that is neither a sale nor a refund. It is deleted once it no longer holds.
-- Company 0 is the server itself.
CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    sale_id INTEGER REFERENCES sales,
    -- The day that it concerns.
    day TEXT NOT NULL,
    args TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    explained_by TEXT,
    note_sealed BLOB,
    UNIQUE (company_id, kind, subject)
) STRICT;
CREATE INDEX findings_open ON findings (kind, company_id, day) WHERE explained_by IS NULL;
CREATE INDEX findings_of_sale ON findings (sale_id) WHERE sale_id IS NOT NULL;

CREATE TABLE exchange_rates (
    currency TEXT NOT NULL,
    day TEXT NOT NULL,
    per_euro TEXT NOT NULL,
    PRIMARY KEY (currency, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE closings (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    month TEXT NOT NULL,
    starts_at INTEGER NOT NULL,
    ends_at INTEGER NOT NULL,
    signed_by TEXT NOT NULL,
    signed_at INTEGER NOT NULL,
    figures TEXT NOT NULL,
    balanced INTEGER NOT NULL,
    note_sealed BLOB,
    UNIQUE (company_id, month)
) STRICT;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    company_id INTEGER REFERENCES companies,
    action TEXT NOT NULL,
    subject TEXT NOT NULL
) STRICT;
CREATE INDEX audit_of_company ON audit (company_id);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit
    BEGIN SELECT raise(ABORT, 'the audit trail cannot be changed'); END;
CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit
    BEGIN SELECT raise(ABORT, 'the audit trail cannot be changed'); END;
