-- The buyer of an invoice that a return must list: one abroad, or one with a taxed credit note. `id` is the invoice's.
CREATE TABLE listed_buyers (
    id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    company_id INTEGER NOT NULL REFERENCES companies,
    country TEXT,
    tax_id_sealed BLOB
) STRICT;

-- `store/returns` repeats these conditions word for word, so that its queries can use the indexes.
CREATE INDEX documents_credit_notes ON documents (company_id, date) WHERE kind = 'NC';
CREATE INDEX documents_recapitulative ON documents (company_id, date)
    WHERE instr(vat, '"M16"') + instr(vat, '"M40"') + instr(vat, '"M41"') > 0;
CREATE INDEX documents_intra_eu_goods ON documents (company_id, date) WHERE instr(vat, '"M16"') > 0;
CREATE INDEX documents_foreign_vat ON documents (company_id, date)
    WHERE instr(replace(vat, '"region":"PT', ''), '"region"') > 0;

-- A return that a person marked as filed. A replacement declaration adds a row, and the latest one counts.
CREATE TABLE filings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    company_id INTEGER NOT NULL REFERENCES companies,
    kind TEXT NOT NULL CHECK (kind IN ('periodic', 'recapitulative', 'oss')),
    period TEXT NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    filed_by TEXT NOT NULL,
    filed_at INTEGER NOT NULL,
    -- Without buyers' VAT numbers, so that the amounts outlast the key. The sealed copy has them.
    figures TEXT NOT NULL,
    figures_sealed BLOB,
    -- Its figures are known to hold under the settings of this digest, while nothing has touched its period.
    basis TEXT NOT NULL,
    touches INTEGER NOT NULL
) STRICT;
CREATE INDEX filings_of_company ON filings (company_id, last_day);

CREATE TRIGGER filings_follow_documents AFTER UPDATE OF step, date, vat, amount ON documents
WHEN new.kind <> 'RC' AND 'final' IN (old.step, new.step) BEGIN
    UPDATE filings SET touches = touches + 1 WHERE company_id = new.company_id AND iif(new.kind = 'NC',
        old.date BETWEEN first_day AND last_day OR new.date BETWEEN first_day AND last_day,
        (SELECT tax_point FROM sales WHERE id = new.sale_id) BETWEEN first_day AND last_day);
END;

CREATE TRIGGER filings_follow_unlinking AFTER DELETE ON documents WHEN old.kind <> 'RC' AND old.step = 'final' BEGIN
    UPDATE filings SET touches = touches + 1 WHERE company_id = old.company_id
        AND iif(old.kind = 'NC', old.date, (SELECT tax_point FROM sales WHERE id = old.sale_id))
            BETWEEN first_day AND last_day;
END;

CREATE TRIGGER filings_follow_tax_points AFTER UPDATE OF tax_point ON sales WHEN old.tax_point <> new.tax_point BEGIN
    UPDATE filings SET touches = touches + 1
    WHERE company_id = new.company_id AND last_day >= min(old.tax_point, new.tax_point);
END;

-- Format 1 kept no VAT numbers. The job that reads them ranks in the year 2100, behind the company's sales.
INSERT OR IGNORE INTO jobs (owner, lane, kind, subject, rank, state, run_at, created_at)
SELECT company_id, 1, 'prepare_returns', '', 4102444800000, 'due', max(created_at), max(created_at) FROM documents
WHERE step = 'final' AND (kind = 'NC' OR instr(vat, '"M16"') + instr(vat, '"M40"') + instr(vat, '"M41"') > 0)
GROUP BY company_id;

-- A month's figures have its VAT by tax point, which an invoice of another date changes.
CREATE TRIGGER invoice_outdates_figures_of_tax_point AFTER UPDATE OF step, vat ON documents BEGIN
    UPDATE month_figures SET outdated = 1 WHERE company_id = new.company_id AND NOT outdated
        AND month = (SELECT substr(tax_point, 1, 7) FROM sales WHERE id = new.sale_id);
END;

UPDATE month_figures SET outdated = 1;
