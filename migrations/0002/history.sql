-- A company's latest audit of its past.
CREATE TABLE histories (
    company_id INTEGER PRIMARY KEY REFERENCES companies ON DELETE CASCADE,
    history TEXT NOT NULL
) STRICT;

-- The invoices and payments that it reads from Stripe. Emptied when it ends.
CREATE TABLE history_payments (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    stripe_id TEXT NOT NULL,
    refunded_charge TEXT,
    done INTEGER NOT NULL,
    -- Only of one that is a sale. It has keyed hashes of the buyer.
    sale_sealed BLOB,
    UNIQUE (company_id, stripe_id)
) STRICT;
CREATE INDEX history_payments_to_read ON history_payments (company_id, stripe_id) WHERE NOT done;

-- The documents that it compares them with. Emptied when it ends.
CREATE TABLE history_documents (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    number TEXT NOT NULL,
    day TEXT NOT NULL,
    total INTEGER NOT NULL,
    -- A keyed hash.
    buyer INTEGER NOT NULL,
    -- The provider can be asked for this invoice's credit notes.
    can_be_asked INTEGER NOT NULL,
    -- A credit note whose invoice is still to be sought, and the number that was found.
    seeks_invoice INTEGER NOT NULL,
    corrects TEXT,
    document_sealed BLOB,
    UNIQUE (company_id, number, day)
) STRICT;
CREATE INDEX history_documents_to_ask ON history_documents (company_id, buyer, day) WHERE can_be_asked;
CREATE INDEX history_documents_seeking ON history_documents (company_id) WHERE seeks_invoice;

-- What it found: a row for each payment, and one without `stripe_id` for each document that has none.
CREATE TABLE history_entries (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    stripe_id TEXT,
    topic TEXT NOT NULL,
    total INTEGER NOT NULL,
    vat INTEGER,
    uncredited INTEGER NOT NULL,
    uncredited_vat INTEGER NOT NULL,
    entry TEXT NOT NULL,
    -- Who asked for it to be linked or issued, while that is still to be done.
    requested_by TEXT,
    -- Why it was not done.
    obstacle TEXT
) STRICT;
CREATE INDEX history_entries_by_topic ON history_entries (company_id, topic);
CREATE INDEX history_entries_requested ON history_entries (company_id) WHERE requested_by IS NOT NULL;

-- The documents whose payment it is sure of.
CREATE TABLE history_owners (
    company_id INTEGER NOT NULL REFERENCES companies ON DELETE CASCADE,
    number TEXT NOT NULL,
    day TEXT NOT NULL,
    stripe_id TEXT NOT NULL,
    PRIMARY KEY (company_id, number, day)
) STRICT, WITHOUT ROWID;
