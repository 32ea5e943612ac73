-- What each sale's documents add to the totals of the VAT thresholds, net of VAT and of credit notes.
CREATE TABLE turnover_entries (
    sale_id INTEGER NOT NULL REFERENCES sales,
    -- Empty for the whole. A row with a product repeats that product's part of the whole.
    product TEXT NOT NULL,
    measure TEXT NOT NULL CHECK (measure IN ('exempt', 'taxed', 'other', 'eu_consumers')),
    -- Of the sale's tax point.
    month TEXT NOT NULL,
    net INTEGER NOT NULL,
    PRIMARY KEY (sale_id, product, measure)
) STRICT, WITHOUT ROWID;

-- Their sums, so that a year is a few rows however many sales it has.
CREATE TABLE turnover_months (
    company_id INTEGER NOT NULL REFERENCES companies,
    live INTEGER NOT NULL,
    product TEXT NOT NULL,
    month TEXT NOT NULL,
    measure TEXT NOT NULL,
    net INTEGER NOT NULL,
    PRIMARY KEY (company_id, live, product, month, measure)
) STRICT, WITHOUT ROWID;

-- The sales to consumers in other member states, with each line's id, product and amount as JSON.
CREATE TABLE eu_consumer_sales (sale_id INTEGER PRIMARY KEY REFERENCES sales, lines TEXT NOT NULL) STRICT;

-- The sales that a threshold has stopped. They keep their place in the year, also while they are retried.
CREATE TABLE threshold_holds (
    sale_id INTEGER PRIMARY KEY REFERENCES sales,
    company_id INTEGER NOT NULL REFERENCES companies,
    threshold TEXT NOT NULL,
    year INTEGER NOT NULL,
    arose_at INTEGER NOT NULL,
    net INTEGER NOT NULL
) STRICT;
CREATE INDEX threshold_holds_in_order ON threshold_holds (company_id, threshold, year, arose_at);

-- Format 1 did not keep the kind of buyer. A job reads it from Stripe for these sales, of a company's last two years.
CREATE TABLE unclassified_sales (
    company_id INTEGER NOT NULL REFERENCES companies,
    sale_id INTEGER NOT NULL REFERENCES sales,
    PRIMARY KEY (company_id, sale_id)
) STRICT, WITHOUT ROWID;

INSERT INTO turnover_entries
SELECT s.id, '',
    CASE
        WHEN band.value ->> 'exemption' = 'M10' THEN 'exempt'
        WHEN CAST(band.value ->> 'rate' AS REAL) <> 0 AND band.value ->> 'region' GLOB 'PT*' THEN 'taxed'
        ELSE 'other'
    END AS measure,
    substr(s.tax_point, 1, 7), sum(iif(d.kind = 'NC', -1, 1) * (band.value ->> 'net'))
FROM documents d JOIN sales s ON s.id = d.sale_id, json_each(d.vat) band
WHERE d.kind <> 'RC' AND d.step = 'final' AND NOT d.replaced
    AND (d.kind <> 'NC' OR NOT EXISTS
        (SELECT 1 FROM documents invoice WHERE invoice.id = d.parent_id AND (invoice.step <> 'final' OR invoice.replaced)))
GROUP BY s.id, measure;

INSERT INTO turnover_months
SELECT s.company_id, s.live, '', e.month, e.measure, sum(e.net)
FROM turnover_entries e JOIN sales s ON s.id = e.sale_id GROUP BY s.company_id, s.live, e.month, e.measure;

INSERT INTO unclassified_sales
SELECT s.company_id, s.id
FROM (SELECT company_id, (substr(max(tax_point), 1, 4) - 1) || '-01-01' AS first_day FROM sales GROUP BY company_id) recent
JOIN sales s ON s.company_id = recent.company_id
WHERE s.tax_point >= recent.first_day AND s.status <> 'skipped';

-- Its rank, the year 2100, puts it behind the company's other reads.
INSERT OR IGNORE INTO jobs (owner, lane, kind, subject, rank, state, run_at, created_at)
SELECT u.company_id, 0, 'classify_sales', '', 4102444800000, 'due', max(s.received_at), max(s.received_at)
FROM unclassified_sales u JOIN sales s ON s.id = u.sale_id GROUP BY u.company_id;
