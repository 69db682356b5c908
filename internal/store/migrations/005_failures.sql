-- Append-only: what people did with codes, and the findings that they froze. A
-- body names traces by hash and holds no text of any case.
CREATE TABLE analysis_events (
    id         {row_id},
    hash       {blob} NOT NULL UNIQUE,
    created_ms BIGINT NOT NULL,
    body       {blob} NOT NULL
);

-- A memo's text. That of a memo on a code has no case.
CREATE TABLE memo_texts (event {row_ref}, case_hash {blob}, body {blob} NOT NULL);

-- The suggested codes that wait for a person. They draw on many cases, so
-- forgetting any case deletes them all.
CREATE TABLE suggestions (id {row_id}, name TEXT NOT NULL UNIQUE, body {blob} NOT NULL);

-- What models were paid to say about notes. A row with no case draws on many.
CREATE TABLE suggestion_cache (id {row_id}, hash {blob} NOT NULL UNIQUE, case_hash {blob}, body {blob} NOT NULL);
