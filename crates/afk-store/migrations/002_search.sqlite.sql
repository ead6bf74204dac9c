-- The words of each message, for full-text search. afk splits them itself, so that both engines agree.
CREATE VIRTUAL TABLE passages USING fts5(session UNINDEXED, seq UNINDEXED, words, tokenize = 'ascii');
