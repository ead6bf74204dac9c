-- The words of each message, for full-text search. afk splits them itself, so that both engines agree.
CREATE TABLE passages (
    session TEXT NOT NULL,
    seq BIGINT NOT NULL,
    words TEXT NOT NULL
);

CREATE INDEX passages_by_words ON passages USING GIN (to_tsvector('simple', words));
