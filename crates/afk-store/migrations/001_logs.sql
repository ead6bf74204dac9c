-- Times are milliseconds since the Unix epoch. A stream is `session/ID` or `run/ID`.

CREATE TABLE events (
    stream TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (stream, seq)
);

-- Commands on their way to a stream's owner.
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

-- `sessions` and `runs` only find logs. Everything else about one is a fold over its events.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    run TEXT,
    used_at BIGINT NOT NULL
);

CREATE INDEX sessions_by_project ON sessions (project, used_at);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL
);

CREATE INDEX runs_by_project ON runs (project, created_at);
CREATE INDEX runs_by_age ON runs (created_at);
