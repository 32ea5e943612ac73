-- The invoices whose buyer has been written to, or may have been.
CREATE TABLE buyer_notices (
    company_id INTEGER NOT NULL REFERENCES companies,
    invoice TEXT NOT NULL,
    PRIMARY KEY (company_id, invoice)
) STRICT, WITHOUT ROWID;

-- What each member of the firm has been told, for as long as it holds.
CREATE TABLE alerts_sent (
    recipient TEXT NOT NULL,
    topic TEXT NOT NULL,
    -- When the topic was last seen to hold.
    held_at INTEGER NOT NULL,
    PRIMARY KEY (recipient, topic)
) STRICT, WITHOUT ROWID;
