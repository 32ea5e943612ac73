-- A copy of what Stripe last said.
CREATE TABLE subscriptions (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    customer TEXT NOT NULL,
    -- 0 while a payment is being chased, 1 while running, 2 once ended.
    standing INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    read_at INTEGER NOT NULL,
    terms TEXT NOT NULL,
    attention TEXT,
    -- The plan's name and the buyer's link.
    private_sealed BLOB,
    UNIQUE (stripe_id, company_id)
) STRICT;
CREATE INDEX subscriptions_in_order ON subscriptions (standing, created_at DESC, id, company_id);
CREATE INDEX subscriptions_by_standing ON subscriptions (company_id, standing, created_at DESC, id);
CREATE INDEX subscriptions_of_company ON subscriptions (company_id, created_at);
CREATE INDEX subscriptions_of_customer ON subscriptions (customer, company_id, created_at);

-- A Checkout Session's client_reference_id, which can be an e-mail address and can come before its subscription.
CREATE TABLE client_references (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    subscription TEXT NOT NULL,
    reference_hash BLOB,
    reference_sealed BLOB,
    UNIQUE (subscription, company_id)
) STRICT;
CREATE INDEX client_references_by_hash ON client_references (reference_hash);

-- A write to Stripe whose outcome is not known yet.
CREATE TABLE subscription_writes (
    company_id INTEGER NOT NULL REFERENCES companies,
    subscription TEXT NOT NULL,
    request TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (company_id, subscription)
) STRICT, WITHOUT ROWID;

-- A revoked token is deleted.
CREATE TABLE api_tokens (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    name TEXT NOT NULL COLLATE NOCASE,
    digest BLOB NOT NULL UNIQUE,
    writes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    used_at INTEGER,
    UNIQUE (company_id, name)
) STRICT;
