-- What the user has confirmed for a project, as JSON.
CREATE TABLE setups (
    project TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

-- How many tests each of a project's checks last ran.
CREATE TABLE test_counts (
    project TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    command TEXT NOT NULL,
    tests BIGINT NOT NULL,
    PRIMARY KEY (project, commit_id, command)
);

-- A removed issue keeps its row, so that its number never names another text. `run` is the latest one for it.
CREATE TABLE issues (
    project TEXT NOT NULL,
    number BIGINT NOT NULL,
    text TEXT NOT NULL,
    listed_by TEXT NOT NULL,
    listed_at BIGINT NOT NULL,
    removed_at BIGINT,
    run TEXT,
    PRIMARY KEY (project, number)
);
