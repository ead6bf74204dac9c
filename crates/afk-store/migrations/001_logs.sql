-- Times are milliseconds since the Unix epoch. A stream is `session/ID`, `run/ID` or `lander/PROJECT`.

CREATE TABLE events (
    stream TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (stream, seq)
);

-- The events at which a conversation's path turns.
CREATE INDEX marks ON events (stream, seq) WHERE kind IN ('rewound', 'forked', 'compacted', 'stage_began');

-- Those that say which of a session's changes have yet to land.
CREATE INDEX edits ON events (stream, seq) WHERE kind IN ('files_changed', 'shipping');

-- Commands on their way to a stream's owner. Here `at` is in microseconds, to keep a sender's order.
CREATE TABLE inbox (
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (stream, id)
);

-- A row outlives its holder, so that `fence` only ever grows.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    fence BIGINT NOT NULL,
    holder TEXT NOT NULL,
    machine TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX leases_by_holder ON leases (holder);

-- `sessions` and `runs` only find logs. Everything else about one is a fold over its events, and `status` is a
-- copy of that fold. A deleted session keeps its row for as long as a fork refers to its events.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    root TEXT NOT NULL,
    workspace TEXT NOT NULL,
    run TEXT,
    parent TEXT,
    parent_seq BIGINT,
    shelf TEXT NOT NULL,
    shelved_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    name TEXT,
    label TEXT NOT NULL,
    status TEXT NOT NULL
);

CREATE INDEX sessions_by_age ON sessions (used_at);
CREATE INDEX sessions_by_project ON sessions (project, used_at);

CREATE INDEX sessions_by_state ON sessions (state, used_at);

-- The folders that have been worked in.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    used_at BIGINT NOT NULL
);

-- Totals by the hour, which outlive the sessions that spent them. A cost is in billionths of a US dollar.
CREATE TABLE spending (
    hour BIGINT NOT NULL,
    project TEXT NOT NULL,
    cost BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    unpriced_tokens BIGINT NOT NULL,
    PRIMARY KEY (hour, project)
);

-- The streams that the hub or the background host works on, and takes up again when it next starts.
CREATE TABLE hosted (
    stream TEXT PRIMARY KEY
);

-- What was typed at the prompt.
CREATE TABLE prompts (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    at BIGINT NOT NULL,
    line TEXT NOT NULL
);

CREATE INDEX prompts_by_project ON prompts (project, at);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    entered_at BIGINT NOT NULL,
    state TEXT NOT NULL
);

CREATE INDEX runs_by_project ON runs (project, created_at);
CREATE INDEX runs_by_state ON runs (state, entered_at);
CREATE INDEX runs_by_age ON runs (created_at);
