-- Format 1 kept neither the shipping nor the rates of Stripe's credit notes. Those of uncredited refunds are read again.
-- The rank puts them behind new payments.
INSERT OR IGNORE INTO jobs (owner, lane, kind, subject, rank, state, run_at, created_at)
SELECT r.company_id, 0, 'credit_notes', s.stripe_id, unixepoch('now', '+1 day') * 1000, 'due', r.created_at, r.created_at
FROM refunds r JOIN sales s ON s.id = r.sale_id
WHERE s.source = 'invoice' AND r.status = 'succeeded' AND r.credit IN ('none', 'proposed');
