
CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('reader', 'accountant', 'administrator')),
    -- A JSON array of the companies that they are limited to; null for all.
    companies TEXT,
    language TEXT NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0,
    -- Argon2id. Null until they have followed their invitation.
    password_hash TEXT,
    totp_sealed BLOB,
    -- The time step of the last code accepted, so that none works twice.
    totp_step INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    token_hash BLOB NOT NULL UNIQUE,
    user_id INTEGER NOT NULL REFERENCES users,
    address TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    last_seen_at INTEGER NOT NULL
) STRICT;

-- One-use links to choose a password. One without a user creates the first administrator.
CREATE TABLE invitations (
    token_hash BLOB PRIMARY KEY,
    user_id INTEGER REFERENCES users,
    expires_at INTEGER NOT NULL
) STRICT;
