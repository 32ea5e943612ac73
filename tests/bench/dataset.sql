-- Multiplies the specimens: sale 1 is issued and partly credited, 2 to 4 are in review, and 5 is a subscription's.

-- Ten years of sales, evenly spread, and then the first company's busy month.
CREATE TEMP TABLE drawn AS
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers, size WHERE n < sales)
SELECT
    CASE WHEN n <= month_sales THEN unixepoch('now', 'start of month', '-1 month') + n * 27 * 86400 / month_sales
        ELSE unixepoch() - 3600 - (sales - n) * 3652 * 86400 / (sales - month_sales) END * 1000 AS at,
    CASE WHEN n <= month_sales OR n % 11 = 0 THEN 1 ELSE 2 + (n - n / 11) % 99 END AS company
FROM numbers, size;

CREATE TEMP TABLE plan (
    id INTEGER PRIMARY KEY, company, at, day, invoice, payment, buyer, payout, specimen, is_refunded, is_recent
);
INSERT INTO plan
SELECT n, company, at, date(at / 1000, 'unixepoch'), 'in_' || hex(randomblob(12)), 'pi_' || hex(randomblob(12)),
    abs(random()) % (sales / 500 + 1) * 100 + company, 'po_' || company || 'w' || (at / 604800000), 1, n % 50 = 1,
    n > sales - 10 * open_items
FROM (SELECT row_number() OVER (ORDER BY at) AS n, * FROM drawn), size;

-- Of the open items, seven in ten are sales in review, two are proposed credit notes and one is a finding.
UPDATE plan SET specimen = 2 + id % 3, is_refunded = 0 WHERE is_recent AND id % 100 BETWEEN 10 AND 16;

CREATE TEMP TABLE buyers (id INTEGER PRIMARY KEY, company, since, customer, subscription, tax_id_hash, email_hash);
INSERT INTO buyers
SELECT buyer, company, min(at), 'cus_' || hex(randomblob(7)), iif(buyer / 100 % 4 = 0, 'sub_' || hex(randomblob(12)), NULL),
    randomblob((SELECT length(tax_id_hash) FROM specimen.sales)), randomblob((SELECT length(email_hash) FROM specimen.sales))
FROM plan GROUP BY buyer;

INSERT INTO main.sales (id, company_id, stripe_id, source, live, state, status, cause, received_at, arose_at, tax_point,
    paid_at, paid_on, currency, total, tax, paid, payments, origins, customer, subscription, tax_id_hash, email_hash)
SELECT p.id, p.company, invoice, source, live, state, status, cause, at, at, day, at, day, currency, total, tax, paid,
    json_array(payment), origins, b.customer, b.subscription, b.tax_id_hash, b.email_hash
FROM plan p CROSS JOIN specimen.sales s ON s.id = specimen CROSS JOIN buyers b ON b.id = buyer;

INSERT INTO main.claims (stripe_id, company_id, sale_id)
SELECT invoice, company, id FROM plan UNION ALL SELECT payment, company, id FROM plan ORDER BY 1;

INSERT INTO main.sale_summaries (id, company_id, summary_sealed)
SELECT p.id, company, summary_sealed FROM plan p CROSS JOIN specimen.sale_summaries s ON s.id = specimen;

-- Two words of the buyer's name, and the charge's id.
INSERT OR IGNORE INTO main.sale_keys (key, id, company_id)
SELECT buyer * 2 + column1, id, company FROM plan CROSS JOIN (VALUES (0), (1))
UNION ALL SELECT random(), id, company FROM plan ORDER BY 1, 2;

INSERT INTO main.refunds (id, company_id, stripe_id, payment, sale_id, amount, currency, status, created_at, credit,
    approval_sealed)
SELECT p.id, company, 're_' || hex(randomblob(12)), p.payment, p.id, amount, currency, status, at + 60000,
    iif(is_recent, 'proposed', 'issued'), iif(is_recent, NULL, approval_sealed)
FROM plan p CROSS JOIN specimen.refunds WHERE is_refunded;

INSERT INTO main.documents (id, company_id, sale_id, refund_id, parent_id, kind, step, reference, request_key, account,
    provider_id, series, number, date, total, tax, amount, vat, finalise, wants_receipt, mail, by_hand, buyer_hash,
    created_at, plan_sealed)
SELECT 2 * p.id + (kind = 'NC'), company, p.id, iif(kind = 'NC', p.id, NULL), iif(kind = 'NC', 2 * p.id, NULL), kind,
    step, invoice, request_key, 'invoicexpress:https://c' || company || '.example.com',
    10000000 + 2 * p.id + (kind = 'NC'), series, kind || ' ANTIGA/' || (p.id / 100), day, total, tax, amount, vat, finalise,
    wants_receipt, mail, by_hand, buyer_hash, at, plan_sealed
FROM plan p CROSS JOIN specimen.documents d ON d.sale_id = specimen
WHERE kind = 'FR' OR (is_refunded AND NOT is_recent);

CREATE TEMP TABLE happenings AS
SELECT sale_id, code, args FROM specimen.timeline
WHERE sale_id > 1 OR id < (SELECT min(id) FROM specimen.timeline WHERE code = 'refund');
INSERT INTO main.timeline (sale_id, at, code, args)
SELECT p.id, at, code, args FROM plan p CROSS JOIN happenings ON sale_id = specimen;

INSERT INTO main.findings (company_id, kind, subject, sale_id, day, args, opened_at)
SELECT company, 'dispute_lost', 'du_' || id, id, day, json_object('id', 'du_' || id, 'amount', '41,77'), at
FROM plan WHERE is_recent AND id % 100 = 20;

-- The last year's events, two for each sale.
INSERT INTO main.events (company_id, stripe_id, type, job_kind, subject, created_at, received_at, swept)
SELECT company, 'evt_' || hex(randomblob(12)), column1, column2, iif(column2 = 'invoice', invoice, payment), at, at, 0
FROM plan CROSS JOIN (VALUES ('payment_intent.succeeded', 'payment'), ('invoice.paid', 'invoice'))
WHERE at > unixepoch('now', '-1 year') * 1000;

INSERT INTO main.subscriptions (id, company_id, stripe_id, customer, standing, created_at, read_at, terms, attention,
    private_sealed)
SELECT b.id, company, subscription, b.customer, b.id % 47 > 0, since, read_at,
    json_set(terms, '$.id', subscription, '$.customer', b.customer), iif(b.id % 47, NULL, 'payment_failed'), private_sealed
FROM buyers b CROSS JOIN specimen.subscriptions WHERE subscription NOTNULL;

INSERT INTO main.client_references (company_id, subscription, reference_hash, reference_sealed)
SELECT company, b.subscription, randomblob(length(reference_hash)), reference_sealed
FROM buyers b CROSS JOIN specimen.client_references WHERE b.subscription NOTNULL;

-- Every charge and refund, and a payout a week.
INSERT INTO main.movements (company_id, created_at, stripe_id, category, type, source, payment, pending, unmatched,
    currency, amount, fee, payout)
SELECT company, at, 'txn_' || hex(randomblob(12)), 'charge', 'charge', 'ch_' || hex(randomblob(12)), payment, 0, 0,
    'eur', total, 80, payout
FROM plan CROSS JOIN specimen.sales s ON s.id = specimen
UNION ALL
SELECT company, created_at, 'txn_' || hex(randomblob(12)), 'refund', 'refund', stripe_id, r.payment, 0, 0, 'eur',
    -amount, 0, payout
FROM main.refunds r CROSS JOIN plan USING (id)
ORDER BY 1, 2;

CREATE TEMP TABLE paid_out AS
SELECT company_id, payout, max(created_at) + 1 AS at, sum(amount - fee) AS amount FROM main.movements GROUP BY 1, 2;
INSERT INTO main.movements (company_id, created_at, stripe_id, category, type, source, pending, unmatched, currency,
    amount, fee, payout)
SELECT company_id, at, 'txn_' || hex(randomblob(12)), 'payout', 'payout', payout, 0, 0, 'eur', -amount, 0, payout
FROM paid_out;
INSERT INTO main.payouts (company_id, stripe_id, status, arrives_on, itemised)
SELECT company_id, payout, 'paid', date(at / 1000, 'unixepoch'), 1 FROM paid_out;
INSERT INTO main.opening_balances (company_id, currency, amount) SELECT id, 'eur', 0 FROM main.companies;

-- Both sides have just been read.
INSERT INTO main.sync_cursors (company_id, list, covers_from, covers_to, read_at, settled)
SELECT id, column1, unixepoch('now', '-12 years') * 1000, unixepoch() * 1000, unixepoch() * 1000, 1
FROM main.companies, (VALUES ('events'), ('movements'), (strftime('%Y-%m', 'now', 'start of month', '-1 month')));
