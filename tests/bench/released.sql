-- Multiplies sale 3 of the released folder, an issued one, over ten years. The tables are those of format 1.

CREATE TEMP TABLE plan AS
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers, size WHERE n < sales)
SELECT 1000 + n AS id, 'pi_' || hex(randomblob(12)) AS payment, n > sales * 0.9 AS is_recent,
    (unixepoch('2025-01-01') - (sales - n) * 3652 * 86400 / sales) * 1000 AS at
FROM numbers, size;

INSERT INTO main.sales (id, company_id, stripe_id, source, live, state, version, reasons, cause, paid_at, paid_on,
    currency, total, tax, paid, payments, origins, customer, generation, tax_id_hash, email_hash)
SELECT p.id, company_id, payment, source, live, state, version, reasons, cause, at, date(at / 1000, 'unixepoch'),
    currency, total, tax, paid, json_array(payment), origins, 'cus_' || hex(randomblob(7)), generation, randomblob(16),
    randomblob(16)
FROM plan p CROSS JOIN specimen.sales s ON s.id = 3;

INSERT INTO main.claims (stripe_id, company_id, sale_id) SELECT payment, 1, id FROM plan ORDER BY 1;

INSERT INTO main.documents (id, company_id, sale_id, kind, step, reference, request_key, account, provider_id, series,
    number, date, total, tax, rounding, vat, finalise, wants_receipt, mail, by_hand, replaced, buyer_hash, created_at,
    plan_sealed)
SELECT p.id, company_id, p.id, kind, step, payment, request_key, account, 10000000 + p.id, series, 'FR ANTIGA/' || p.id,
    date(at / 1000, 'unixepoch'), total, tax, rounding, vat, finalise, wants_receipt, mail, by_hand, replaced,
    buyer_hash, at, plan_sealed
FROM plan p CROSS JOIN specimen.documents d ON d.sale_id = 3;

INSERT INTO main.timeline (sale_id, at, code, args)
SELECT p.id, p.at, code, args FROM plan p CROSS JOIN specimen.timeline t ON t.sale_id = 3;

INSERT INTO main.movements (company_id, created_at, stripe_id, category, type, source, payment, pending, unmatched,
    currency, amount, fee)
SELECT 1, at, 'txn_' || hex(randomblob(12)), 'charge', 'charge', 'ch_' || hex(randomblob(12)), payment, 0, 0, 'eur',
    total, 80
FROM plan CROSS JOIN specimen.sales s ON s.id = 3;

INSERT INTO main.events (company_id, stripe_id, type, job_kind, subject, created_at, received_at, swept)
SELECT 1, 'evt_' || hex(randomblob(12)), 'payment_intent.succeeded', 'payment', payment, at, at, 0
FROM plan WHERE is_recent;
