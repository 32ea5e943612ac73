-- Runs with foreign keys off. src/store/migrations/v2 then converts the JSON and the sealed values.

ALTER TABLE readings RENAME TO sync_cursors;
ALTER TABLE tax_sightings RENAME TO tax_usage;
ALTER TABLE provider_memory RENAME TO adapter_cache;

CREATE TABLE new_sales (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    stripe_id TEXT NOT NULL,
    source TEXT NOT NULL,
    live INTEGER NOT NULL,
    -- The whole state, as JSON. The next two columns are derived from it, for lists and the queue.
    state TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pending', 'draft', 'issued', 'review', 'skipped')),
    -- The same for all the sales that one fix would release.
    cause TEXT NOT NULL DEFAULT '',
    -- Rises with every change, so that a person acts only on what they saw.
    version INTEGER NOT NULL DEFAULT 1,
    received_at INTEGER NOT NULL,
    -- When VAT became due. It orders the sales.
    arose_at INTEGER NOT NULL,
    -- That day, in the company's time zone.
    tax_point TEXT NOT NULL,
    -- Both are null while it is unpaid.
    paid_at INTEGER,
    paid_on TEXT,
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
    -- Who made the request that its state names, with their note or the documents to link.
    request_sealed BLOB,
    UNIQUE (stripe_id, company_id),
    CHECK ((paid_at IS NULL) = (paid_on IS NULL))
) STRICT;

-- A state that has reasons holds their old form until it is converted.
INSERT INTO new_sales
SELECT id, company_id, stripe_id, source, live, iif(state IN ('review', 'skipped'), reasons, json_quote(state)), state,
    cause, version, coalesce((SELECT at FROM timeline WHERE sale_id = sales.id ORDER BY id LIMIT 1), paid_at),
    paid_at, paid_on, paid_at, paid_on, currency, total, tax, paid, payments, origins, customer, subscription, exchange,
    generation, tax_id_hash, email_hash, decisions_sealed, request_sealed
FROM sales;
DROP TABLE sales;
ALTER TABLE new_sales RENAME TO sales;

CREATE INDEX sales_by_time ON sales (arose_at);
CREATE INDEX sales_of_company ON sales (company_id, arose_at);
CREATE INDEX sales_by_payment ON sales (company_id, paid_on, paid_at) WHERE paid_on IS NOT NULL;
CREATE INDEX sales_open ON sales (company_id, status, cause, tax_point, arose_at, currency, total, paid_on)
    WHERE status IN ('pending', 'draft', 'review');
CREATE INDEX sales_skipped ON sales (arose_at, company_id, status) WHERE status = 'skipped';
CREATE INDEX sales_by_tax_id ON sales (tax_id_hash, arose_at) WHERE tax_id_hash IS NOT NULL;
CREATE INDEX sales_by_email ON sales (email_hash, arose_at) WHERE email_hash IS NOT NULL;
CREATE INDEX sales_of_subscription ON sales (subscription) WHERE subscription IS NOT NULL;
CREATE INDEX sales_with_request ON sales (company_id) WHERE request_sealed IS NOT NULL;

CREATE TRIGGER sale_days_follow_inserts AFTER INSERT ON sales WHEN new.status <> 'skipped' BEGIN
    INSERT INTO sale_days VALUES (new.tax_point, new.company_id, 1, iif(new.currency = 'eur', new.total, 0))
        ON CONFLICT DO UPDATE SET sales = sales + 1, euros = euros + excluded.euros;
END;

CREATE TRIGGER sale_days_follow_updates AFTER UPDATE OF status, tax_point, total ON sales
WHEN (old.status = 'skipped', old.tax_point, old.total) <> (new.status = 'skipped', new.tax_point, new.total) BEGIN
    UPDATE sale_days SET sales = sales - 1, euros = euros - iif(old.currency = 'eur', old.total, 0)
        WHERE day = old.tax_point AND company_id = old.company_id AND old.status <> 'skipped';
    INSERT INTO sale_days
        SELECT new.tax_point, new.company_id, 1, iif(new.currency = 'eur', new.total, 0) WHERE new.status <> 'skipped'
        ON CONFLICT DO UPDATE SET sales = sales + 1, euros = euros + excluded.euros;
END;

-- A row starts as the intent to issue. It is deleted when nothing of it exists at the provider, or its link is undone.
-- An id is never reused, since a running job may still hold a row that was deleted.
CREATE TABLE new_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    company_id INTEGER NOT NULL REFERENCES companies,
    sale_id INTEGER NOT NULL REFERENCES sales,
    refund_id INTEGER REFERENCES refunds,
    -- The invoice that a receipt pays or a credit note corrects.
    parent_id INTEGER,
    kind TEXT NOT NULL CHECK (kind IN ('FT', 'FR', 'RC', 'NC')),
    step TEXT NOT NULL CHECK (step IN ('creating', 'filling', 'paused', 'drafted', 'deleting', 'final', 'cancelled')),
    provider_id TEXT,
    number TEXT,
    -- After a write of unknown outcome: when the provider's search can be trusted again.
    search_not_before INTEGER,
    reference TEXT NOT NULL,
    request_key TEXT NOT NULL,
    account TEXT NOT NULL,
    series TEXT NOT NULL,
    date TEXT NOT NULL,
    total INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    -- What it covers of its sale or refund, in the sale's currency.
    amount INTEGER NOT NULL,
    -- The document's VAT less Stripe's.
    rounding INTEGER NOT NULL DEFAULT 0,
    vat TEXT NOT NULL DEFAULT '[]',
    finalise INTEGER NOT NULL,
    wants_receipt INTEGER NOT NULL,
    mail TEXT NOT NULL CHECK (mail IN ('none', 'due', 'sending', 'sent')),
    by_hand INTEGER NOT NULL,
    replaced INTEGER NOT NULL DEFAULT 0,
    buyer_hash BLOB,
    created_at INTEGER NOT NULL,
    plan_sealed BLOB,
    -- The correction of the buyer that it carries.
    correction_sealed BLOB,
    CHECK ((step = 'creating') = (provider_id IS NULL))
) STRICT;

INSERT INTO new_documents
SELECT id, company_id, sale_id, refund_id, parent_id, kind, step, iif(step = 'creating', NULL, provider_id), number,
    iif(step = 'creating', look_after, NULL), reference, request_key, account, series, date, total, tax, total, rounding,
    vat, finalise, wants_receipt, mail, by_hand, replaced, buyer_hash, created_at, plan_sealed, NULL
FROM documents;
DROP TABLE documents;
ALTER TABLE new_documents RENAME TO documents;

CREATE INDEX documents_of_sale ON documents (sale_id);
CREATE INDEX documents_of_company ON documents (company_id, date);
CREATE INDEX documents_by_number ON documents (number COLLATE NOCASE) WHERE number IS NOT NULL;
-- Receipts are numbered apart from other documents, and one receipt can pay several invoices.
CREATE UNIQUE INDEX documents_at_provider ON documents (provider_id, account) WHERE kind <> 'RC';
-- Any kind but these two is an invoice, so a new kind of invoice is covered without a change here.
CREATE UNIQUE INDEX one_invoice_per_sale ON documents (sale_id)
    WHERE kind NOT IN ('RC', 'NC') AND step <> 'cancelled' AND NOT by_hand AND NOT replaced;
CREATE UNIQUE INDEX one_receipt_per_invoice ON documents (parent_id)
    WHERE kind = 'RC' AND step <> 'cancelled' AND NOT by_hand;
CREATE UNIQUE INDEX one_credit_note_per_refund_and_invoice ON documents (refund_id, parent_id)
    WHERE refund_id IS NOT NULL AND step <> 'cancelled' AND NOT by_hand;

-- Why its credit is in review, as JSON.
ALTER TABLE refunds ADD COLUMN reason TEXT;
UPDATE refunds SET reason = reasons -> 0 WHERE credit = 'review';
ALTER TABLE refunds DROP COLUMN reasons;
-- The part that a person accepted to leave without a credit note.
ALTER TABLE refunds ADD COLUMN waived INTEGER NOT NULL DEFAULT 0;

-- The refund that an entry is about.
ALTER TABLE timeline ADD COLUMN refund_id INTEGER REFERENCES refunds;
UPDATE timeline SET refund_id = (SELECT id FROM refunds WHERE stripe_id = args ->> 'id' AND sale_id = timeline.sale_id)
WHERE code GLOB 'credit_*';

-- The document that a finding is about.
ALTER TABLE findings ADD COLUMN document_kind TEXT;
ALTER TABLE findings ADD COLUMN document_number TEXT;
UPDATE findings SET document_kind = args ->> 'kind', document_number = nullif(args ->> 'document', 'draft')
WHERE args ->> 'document' IS NOT NULL;
