-- An archived company does no work and is left out of the queue.
ALTER TABLE companies ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
-- A deleted company keeps only its id and its name, for the audit trail. So the id is never given to another.
ALTER TABLE companies ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;

-- The drafts that a reset or a deletion would leave behind, found without reading a company's issued documents.
CREATE INDEX documents_open ON documents (company_id) WHERE step NOT IN ('final', 'cancelled');

-- The webhook secrets that a delivery has been signed with, hashed.
CREATE TABLE proven_secrets (secret_hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- An InvoiceXpress account is named by its API's address, which settings with the browser's address now give too.
CREATE TEMP TABLE renamed_accounts AS
WITH stored (former) AS (SELECT provider_account FROM companies UNION SELECT account FROM documents)
SELECT former, substr(former, 1, instr(former, '.')) || 'app.invoicexpress.com' AS renamed FROM stored
WHERE former GLOB 'invoicexpress:https://*' AND substr(former, instr(former, '.')) IN ('.web.invoicexpress.com', '.invoicexpress.com');

UPDATE companies SET provider_account = renamed FROM renamed_accounts WHERE provider_account = former;
UPDATE OR IGNORE documents SET account = renamed FROM renamed_accounts WHERE account = former;
UPDATE OR IGNORE series_dates SET account = renamed FROM renamed_accounts WHERE account = former;
UPDATE sync_cursors SET account = renamed FROM renamed_accounts WHERE account = former;
DROP TABLE renamed_accounts;
