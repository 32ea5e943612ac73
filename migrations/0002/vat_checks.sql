-- What is known of the VAT id on which a sale's reverse charge rests. `id` is the sale's.
CREATE TABLE vat_checks (
    id INTEGER PRIMARY KEY REFERENCES sales ON DELETE CASCADE,
    company_id INTEGER NOT NULL REFERENCES companies,
    number_hash BLOB,
    -- Kept only until VIES has answered.
    number_sealed BLOB,
    -- The sale's version when the check began. A person's retry changes it, and so asks again.
    sale_version INTEGER NOT NULL,
    begun_at INTEGER NOT NULL,
    -- The invoice waits for VIES's first answer.
    is_awaited INTEGER NOT NULL,
    -- The latest verdict. All four are null without one.
    checker TEXT,
    validity TEXT,
    checked_at INTEGER,
    consultation TEXT
) STRICT;

CREATE INDEX vat_checks_by_number ON vat_checks (company_id, number_hash, checked_at);
