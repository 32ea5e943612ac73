-- Moves the largest company's ten years into the last one, and gives it the totals that the VAT thresholds read.
BEGIN;

UPDATE sales SET arose_at = unixepoch() * 1000 - (unixepoch() * 1000 - arose_at) / 10 WHERE company_id = 1;
UPDATE sales SET paid_at = arose_at, tax_point = date(arose_at / 1000, 'unixepoch'),
    paid_on = date(arose_at / 1000, 'unixepoch')
WHERE company_id = 1;
UPDATE documents SET date = (SELECT tax_point FROM sales WHERE id = sale_id) WHERE company_id = 1;

INSERT INTO turnover_entries (sale_id, product, measure, month, net)
SELECT id, '', 'taxed', substr(tax_point, 1, 7), total - tax FROM sales WHERE company_id = 1 AND status = 'issued';
INSERT INTO turnover_months (company_id, live, product, month, measure, net)
SELECT 1, 1, '', month, 'taxed', sum(net) FROM turnover_entries GROUP BY month;

COMMIT;
PRAGMA wal_checkpoint(TRUNCATE);
