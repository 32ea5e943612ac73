-- Runs after the conversion. It mends what format 1 could record wrongly.

-- A document that could not be read once was marked as cancelled. The comparison reads their months again.
UPDATE sync_cursors SET asked_from = coalesce(asked_from, covers_to, 0)
WHERE (company_id, list) IN (SELECT company_id, substr(date, 1, 7) FROM documents WHERE step = 'cancelled');

CREATE TEMP TABLE short_refunds AS
SELECT r.id, r.sale_id, r.amount - sum(d.amount) AS missing, max(d.by_hand) AS was_linked
FROM refunds r JOIN documents d ON d.sale_id = r.sale_id AND d.refund_id = r.id AND d.step = 'final'
WHERE r.credit = 'issued' GROUP BY r.id HAVING missing > 0;

-- A refund was credited on one invoice only. The rest is proposed, where another invoice of its sale has room.
UPDATE refunds SET credit = 'proposed', version = version + 1
WHERE status = 'succeeded' AND id IN (
    SELECT id FROM short_refunds short WHERE NOT was_linked AND EXISTS (
        SELECT 1 FROM documents invoice
        WHERE sale_id = short.sale_id AND kind IN ('FT', 'FR') AND step = 'final' AND NOT replaced
            AND NOT EXISTS (SELECT 1 FROM documents
                WHERE sale_id = short.sale_id AND parent_id = invoice.id AND refund_id = short.id AND step = 'final')
            AND total > (SELECT total(total) FROM documents
                WHERE sale_id = short.sale_id AND parent_id = invoice.id AND kind = 'NC' AND step = 'final')));

-- Any other refund that counted as credited still does.
UPDATE refunds SET waived = short.missing FROM short_refunds short WHERE short.id = refunds.id AND credit = 'issued';
DROP TABLE short_refunds;
