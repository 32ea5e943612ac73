-- The income tax that the buyer keeps back, in euro cents. `total` includes it.
ALTER TABLE documents ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0;
