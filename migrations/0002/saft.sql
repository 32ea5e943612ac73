-- Each month's latest check against a SAF-T. The file itself names every buyer, and is not kept.
CREATE TABLE saft_checks (
    company_id INTEGER NOT NULL REFERENCES companies,
    month TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (company_id, month)
) STRICT, WITHOUT ROWID;

-- The file that the month had been checked against when it was signed off.
ALTER TABLE closings ADD COLUMN saft_file TEXT;
ALTER TABLE reopenings ADD COLUMN saft_file TEXT;

-- Its buyer's hash went with the key that made it, so a missing hash no longer means a consumidor final.
ALTER TABLE documents ADD COLUMN buyer_forgotten INTEGER NOT NULL DEFAULT 0;
