-- The text of each version of a basis that a review was made against.
CREATE TABLE bases (id {row_id}, hash {blob} NOT NULL UNIQUE, body {blob} NOT NULL);

-- Append-only: a reviewer's latest row for a trace and a basis counts. Case and
-- trace are hashes, because a saved review may be read in before its trace exists.
CREATE TABLE reviews (
    id         {row_id},
    hash       {blob} NOT NULL UNIQUE,
    case_hash  {blob} NOT NULL,
    trace      {blob} NOT NULL,
    basis      {blob} NOT NULL,
    basis_name TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    step       BIGINT NOT NULL,
    source     TEXT NOT NULL,
    reviewer   TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);
CREATE INDEX reviews_by_trace ON reviews (trace);

-- A review's note. To forget a case, delete the rows that have its hash.
CREATE TABLE review_texts (review {row_ref}, case_hash {blob} NOT NULL, body {blob} NOT NULL);
CREATE INDEX review_texts_by_case ON review_texts (case_hash);

-- The most steps that differed in any replay of an execution.
CREATE TABLE replays (
    execution  {row_ref},
    mismatches BIGINT NOT NULL
);
