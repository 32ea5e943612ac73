-- Format 1 took the release of a hold for a refund. Each refund that awaits a person, or counts in a close, is read again.
-- The rank puts them behind new payments.
INSERT OR IGNORE INTO jobs (owner, lane, kind, subject, rank, state, run_at, created_at)
SELECT company_id, 0, 'refund', stripe_id, unixepoch('now', '+1 day') * 1000, 'due', created_at, created_at
FROM refunds
WHERE status = 'succeeded'
    AND (credit IN ('none', 'proposed', 'review')
        OR (company_id, stripe_id) IN (SELECT company_id, source FROM movements WHERE category = 'refund'));
