-- The parts of `fee` that are not Stripe's own price: VAT that it added, and what it collected for others.
-- The second is null for a movement of format 1 until it has been read again.
ALTER TABLE movements ADD COLUMN fee_tax INTEGER NOT NULL DEFAULT 0;
ALTER TABLE movements ADD COLUMN fee_for_others INTEGER;
CREATE INDEX movements_of_payment ON movements (payment) WHERE payment IS NOT NULL;

UPDATE sync_cursors SET asked_from = covers_from
WHERE list = 'movements' AND EXISTS (SELECT 1 FROM movements WHERE company_id = sync_cursors.company_id AND fee <> 0);

-- When it was first read as lost. Stripe keeps no such date, and losing moves no money.
ALTER TABLE disputes ADD COLUMN lost_at INTEGER;
UPDATE disputes SET lost_at = coalesce(
    (SELECT min(at) FROM timeline
     WHERE sale_id = disputes.sale_id AND args ->> 'id' = disputes.stripe_id AND args ->> 'status' = 'lost'),
    created_at)
WHERE status = 'lost';
CREATE INDEX disputes_lost ON disputes (company_id, lost_at) WHERE lost_at IS NOT NULL;

-- The sales that have a subscription's line, with every line's id, net and period as JSON.
CREATE TABLE service_periods (
    sale_id INTEGER PRIMARY KEY REFERENCES sales,
    company_id INTEGER NOT NULL REFERENCES companies,
    -- Of the period that ends last.
    last_day TEXT NOT NULL,
    lines TEXT NOT NULL
) STRICT;
CREATE INDEX service_periods_running ON service_periods (company_id, last_day);

-- The monthly summaries for a company's owner.
CREATE TABLE owner_summaries (
    company_id INTEGER NOT NULL REFERENCES companies,
    month TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('due', 'sent', 'refused', 'unknown')),
    -- How often it was asked for, so that a double click asks once.
    requests INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    PRIMARY KEY (company_id, month)
) STRICT, WITHOUT ROWID;

-- A fee changes the reverse charge of the return that has its day in UTC.
CREATE TRIGGER filings_follow_new_fees AFTER INSERT ON movements WHEN new.fee <> 0 OR new.category = 'fee' BEGIN
    UPDATE filings SET touches = touches + 1 WHERE company_id = new.company_id AND kind = 'periodic'
        AND date(new.created_at / 1000, 'unixepoch') BETWEEN first_day AND last_day;
END;

CREATE TRIGGER filings_follow_split_fees AFTER UPDATE OF fee_tax, fee_for_others ON movements
WHEN new.fee_tax + new.fee_for_others <> old.fee_tax + coalesce(old.fee_for_others, 0) BEGIN
    UPDATE filings SET touches = touches + 1 WHERE company_id = new.company_id AND kind = 'periodic'
        AND date(new.created_at / 1000, 'unixepoch') BETWEEN first_day AND last_day;
END;
