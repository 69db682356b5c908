-- Samples for labelling. They refer to content only, so they hold for any run
-- with the same rows, in any store.

-- A frame is a frozen list of traces, or pairs of them, each in a stratum.
CREATE TABLE frames (
    id        {row_id},
    hash      {blob} NOT NULL UNIQUE,
    criterion {blob} NOT NULL,
    body      {blob} NOT NULL
);

-- The place is the position in the stratum's shuffled order.
CREATE TABLE draws (
    frame   {blob} NOT NULL,
    stratum BIGINT NOT NULL,
    place   BIGINT NOT NULL,
    body    {blob} NOT NULL,
    PRIMARY KEY (frame, stratum, place)
);

-- What a token stands for (the hash is a label key), and who has it until when.
CREATE TABLE handouts (
    token     TEXT NOT NULL PRIMARY KEY,
    hash      {blob} NOT NULL,
    criterion {blob} NOT NULL,
    case_key  BIGINT NOT NULL,
    execution BIGINT NOT NULL,
    item      BIGINT NOT NULL,
    holder    TEXT NOT NULL,
    until_ms  BIGINT NOT NULL
);

-- A note belongs to its case by items.case_key, which a store without the case knows too.
CREATE TABLE label_notes (label {row_ref}, case_key BIGINT NOT NULL, body {blob} NOT NULL);

-- Traces that a judge is shown as examples, as read from a saved file. The hash is the label's.
CREATE TABLE examples (id {row_id}, hash {blob} NOT NULL UNIQUE, case_key BIGINT NOT NULL, place BIGINT NOT NULL, body {blob} NOT NULL);

-- Calibrations that were saved to a file: counts that outlive their run.
CREATE TABLE calibrations (
    id        {row_id},
    hash      {blob} NOT NULL UNIQUE,
    criterion {blob} NOT NULL,
    body      {blob} NOT NULL
);

-- The files of data/labels that have been read, by content.
CREATE TABLE saved_files (id {row_id}, hash {blob} NOT NULL UNIQUE);
