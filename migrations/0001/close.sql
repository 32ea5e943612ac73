
-- How far each outside list has been read: Stripe's 'events' and 'movements', and each month at the provider.
CREATE TABLE readings (
    company_id INTEGER NOT NULL REFERENCES companies,
    list TEXT NOT NULL,
    account TEXT NOT NULL DEFAULT '',
    covers_from INTEGER,
    covers_to INTEGER,
    -- When a pass last reached the end.
    read_at INTEGER,
    -- A person asked for it to be read again from this time, and that pass has not begun.
    asked_from INTEGER,
    -- No pass has failed or been asked for since one reached the end.
    settled INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (company_id, list)
) STRICT, WITHOUT ROWID;

-- Stripe's balance transactions, in the currency that the account settles in.
CREATE TABLE movements (
    company_id INTEGER NOT NULL REFERENCES companies,
    created_at INTEGER NOT NULL,
    stripe_id TEXT NOT NULL,
    category TEXT NOT NULL,
    type TEXT NOT NULL,
    -- The charge, refund, dispute or payout that caused it, and the payment that this belongs to.
    source TEXT,
    payment TEXT,
    -- A delayed payment that had not yet succeeded or failed.
    pending INTEGER NOT NULL,
    -- A charge or refund that was not known when last looked at.
    unmatched INTEGER NOT NULL,
    currency TEXT NOT NULL,
    amount INTEGER NOT NULL,
    fee INTEGER NOT NULL,
    -- The payout that took it to the bank.
    payout TEXT,
    PRIMARY KEY (company_id, created_at, stripe_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX movements_of_payout ON movements (payout) WHERE payout IS NOT NULL;
CREATE INDEX movements_unmatched ON movements (company_id, created_at) WHERE unmatched;
CREATE INDEX movements_failed ON movements (payment) WHERE category = 'failed_charge';

-- What each day's movements added to the balance, so that a month's opening balance need not sum years of them.
CREATE TABLE movement_days (
    company_id INTEGER NOT NULL REFERENCES companies,
    -- Midnight in UTC.
    starts_at INTEGER NOT NULL,
    currency TEXT NOT NULL,
    net INTEGER NOT NULL,
    PRIMARY KEY (company_id, starts_at, currency)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER movement_adds_to_its_day AFTER INSERT ON movements BEGIN
    INSERT INTO movement_days VALUES (new.company_id, new.created_at / 86400000 * 86400000, new.currency, new.amount - new.fee)
    ON CONFLICT DO UPDATE SET net = net + excluded.net;
END;

CREATE TABLE payouts (
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    status TEXT NOT NULL,
    arrives_on TEXT NOT NULL,
    -- Stripe has named the movements that it is made of.
    itemised INTEGER NOT NULL,
    PRIMARY KEY (company_id, stripe_id)
) STRICT, WITHOUT ROWID;

-- The Stripe balance where the reading of movements begins.
CREATE TABLE opening_balances (
    company_id INTEGER NOT NULL REFERENCES companies,
    currency TEXT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (company_id, currency)
) STRICT, WITHOUT ROWID;

-- What the comparison under way has seen at the provider. A row with a kind is still to be read by its id.
CREATE TABLE compared (
    company_id INTEGER NOT NULL REFERENCES companies,
    provider_id TEXT NOT NULL,
    kind TEXT,
    PRIMARY KEY (company_id, provider_id)
) STRICT, WITHOUT ROWID;

-- Each month's figures as of its last comparison, for the page that shows every company.
CREATE TABLE month_figures (
    company_id INTEGER NOT NULL REFERENCES companies,
    month TEXT NOT NULL,
    figures TEXT NOT NULL,
    PRIMARY KEY (company_id, month)
) STRICT, WITHOUT ROWID;
