-- Browsers and API keys. Only the hash of a secret is kept. `push` is a browser's subscription, as JSON.
CREATE TABLE callers (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    access TEXT NOT NULL,
    secret TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    used_at BIGINT,
    push TEXT
);

-- The hashes of one-time codes, each of which signs one browser in.
CREATE TABLE codes (
    secret TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- The answers to commands that came with an idempotency key, and the notices that have been dealt with.
CREATE TABLE receipts (
    name TEXT PRIMARY KEY,
    at BIGINT NOT NULL,
    request TEXT NOT NULL,
    answer TEXT NOT NULL
);
CREATE INDEX receipts_by_age ON receipts (at);

-- Each is JSON.
CREATE TABLE hub_settings (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);
