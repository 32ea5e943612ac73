-- The console's form came filled in with the provider's default pace and saved it, which would now be a stated ceiling.
-- It is dropped, unless it was `company apply` that brought it in.
WITH saves AS (
    SELECT id, company_id, actor, settings ->> '$.provider.requests_per_minute' AS pace
    FROM settings_history WHERE json_valid(settings)
), changes AS (
    SELECT * FROM (SELECT *, lag(pace) OVER (PARTITION BY company_id ORDER BY id) AS pace_before FROM saves)
    WHERE pace IS NOT pace_before
)
UPDATE companies SET settings = json_remove(settings, '$.provider.requests_per_minute')
WHERE json_valid(settings)
    AND (settings ->> '$.provider.kind', settings ->> '$.provider.requests_per_minute')
        IN (VALUES ('invoicexpress', 36), ('toconline', 120))
    AND (SELECT actor FROM changes WHERE company_id = companies.id ORDER BY id DESC LIMIT 1) <> 'cli';
