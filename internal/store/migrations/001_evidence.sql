-- One definition serves SQLite and PostgreSQL: each fills in the words in braces.
-- Rows refer to each other by integer, and those integers never leave the store.
-- Users' text sits in tables of its own, so scans are narrow and it can be deleted.

-- A case's split is set when it is first seen and never changes.
CREATE TABLE cases (
    id       {row_id},
    hash     {blob} NOT NULL UNIQUE,
    split    TEXT NOT NULL
);

-- The keys are evidence.ID.Key of the case, group, name and right answers; 0 means none.
CREATE TABLE items (
    id        {row_id},
    case_id   BIGINT NOT NULL,
    hash      {blob} NOT NULL,
    case_key  BIGINT NOT NULL,
    group_key BIGINT NOT NULL,
    name_key  BIGINT NOT NULL,
    answers_key BIGINT NOT NULL,
    split     TEXT NOT NULL,
    tags      TEXT NOT NULL,
    UNIQUE (case_id, hash)
);
CREATE TABLE item_texts (item {row_ref}, body {blob} NOT NULL);

-- A dataset is a list of items. A split or a sample of one is another.
CREATE TABLE datasets (
    id      {row_id},
    digest  {blob} NOT NULL UNIQUE,
    summary {blob} NOT NULL
);
CREATE TABLE dataset_items (
    dataset BIGINT NOT NULL,
    case_id BIGINT NOT NULL,
    item    BIGINT NOT NULL,
    PRIMARY KEY (dataset, case_id, item)
) {clustered};

-- One row for each reading of a file, so that an unchanged file is not read again.
CREATE TABLE imports (
    id      {row_id},
    hash    {blob} NOT NULL UNIQUE,
    dataset BIGINT NOT NULL,
    summary {blob} NOT NULL
);
-- The execution is null for an item that the recorded file has no row for.
CREATE TABLE import_rows (
    import    BIGINT NOT NULL,
    case_id   BIGINT NOT NULL,
    slot      BIGINT NOT NULL,
    item      BIGINT NOT NULL,
    execution BIGINT,
    PRIMARY KEY (import, case_id, slot, item)
) {clustered};

-- The scope is empty, or the run that began unversioned or fresh work.
CREATE TABLE behaviours (
    id    {row_id},
    hash  {blob} NOT NULL,
    scope TEXT NOT NULL,
    UNIQUE (hash, scope)
);

CREATE TABLE traces (
    id      {row_id},
    case_id BIGINT NOT NULL,
    hash    {blob} NOT NULL,
    UNIQUE (case_id, hash)
);
CREATE TABLE trace_texts (trace {row_ref}, body {blob} NOT NULL);

CREATE TABLE attachments (id {row_id}, digest {blob} NOT NULL UNIQUE, content {blob} NOT NULL);
CREATE TABLE attachment_uses (
    case_id BIGINT NOT NULL,
    digest  {blob} NOT NULL,
    PRIMARY KEY (case_id, digest)
) {clustered};

-- The slot is the repeat, or a recorded row's key. A negative latency is unknown.
CREATE TABLE executions (
    id               {row_id},
    behaviour        BIGINT NOT NULL,
    case_id          BIGINT NOT NULL,
    slot             BIGINT NOT NULL,
    repeat           BIGINT NOT NULL,
    trace            BIGINT NOT NULL,
    status           TEXT NOT NULL,
    capture          TEXT NOT NULL,
    latency_us       BIGINT NOT NULL,
    calls            BIGINT NOT NULL,
    unmetered        BIGINT NOT NULL,
    input_tokens     BIGINT NOT NULL,
    cached_tokens    BIGINT NOT NULL,
    output_tokens    BIGINT NOT NULL,
    reasoning_tokens BIGINT NOT NULL,
    cost             BIGINT NOT NULL,
    turns            BIGINT NOT NULL,
    tool_calls       BIGINT NOT NULL,
    output_bytes     BIGINT NOT NULL,
    build            TEXT NOT NULL,
    UNIQUE (behaviour, case_id, slot)
);
CREATE TABLE execution_texts (execution {row_ref}, body {blob} NOT NULL);

CREATE TABLE criteria (
    id      {row_id},
    hash    {blob} NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    version BIGINT NOT NULL,
    body    {blob} NOT NULL,
    UNIQUE (name, version)
);

-- A grading is one column of results: a criterion with its judge, a metric, or
-- the labels in a recorded file.
CREATE TABLE gradings (id {row_id}, hash {blob} NOT NULL UNIQUE);

-- Results belong to no run, so every run with the same rows reuses them. The
-- score is a verdict's probability or a metric's value. Cost and latency are
-- those of reaching the verdict, whichever run paid.
CREATE TABLE results (
    grading    BIGINT NOT NULL,
    execution  BIGINT NOT NULL,
    item       BIGINT NOT NULL,
    outcome    SMALLINT NOT NULL,
    score      DOUBLE PRECISION,
    verdict    BIGINT,
    cost       BIGINT NOT NULL,
    latency_us BIGINT NOT NULL,
    PRIMARY KEY (grading, execution, item)
) {clustered};

-- The text of verdicts. Those with a hash were paid for, and are the cache.
CREATE TABLE verdicts (
    id         {row_id},
    hash       {blob},
    case_id    BIGINT NOT NULL,
    cost       BIGINT NOT NULL,
    latency_us BIGINT NOT NULL,
    body       {blob} NOT NULL
);
CREATE UNIQUE INDEX verdicts_by_hash ON verdicts (hash) WHERE hash IS NOT NULL;

-- Append-only: the latest row of a labeller for a hash (the label key) counts.
-- The execution and item say where it was made, if that was in this store.
CREATE TABLE labels (
    id         {row_id},
    hash       {blob} NOT NULL,
    criterion  {blob} NOT NULL,
    outcome    SMALLINT NOT NULL,
    source     TEXT NOT NULL,
    labeller   TEXT NOT NULL,
    execution  BIGINT,
    item       BIGINT,
    created_ms BIGINT NOT NULL
);
CREATE INDEX labels_by_hash ON labels (hash);

-- The usage is what this run itself spent, over all its resumptions.
CREATE TABLE runs (
    id               {row_id},
    name             TEXT NOT NULL UNIQUE,
    arm              TEXT NOT NULL,
    behaviour        BIGINT NOT NULL,
    scope            TEXT NOT NULL,
    manifest         {blob} NOT NULL,
    state            TEXT NOT NULL,
    created_ms       BIGINT NOT NULL,
    reused           BIGINT NOT NULL DEFAULT 0,
    notes            TEXT NOT NULL DEFAULT '[]',
    calls            BIGINT NOT NULL DEFAULT 0,
    unmetered        BIGINT NOT NULL DEFAULT 0,
    input_tokens     BIGINT NOT NULL DEFAULT 0,
    cached_tokens    BIGINT NOT NULL DEFAULT 0,
    output_tokens    BIGINT NOT NULL DEFAULT 0,
    reasoning_tokens BIGINT NOT NULL DEFAULT 0,
    cost             BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_arm ON runs (arm, id);

-- Every row that a run plans. The execution is null until there is one.
CREATE TABLE run_rows (
    run       BIGINT NOT NULL,
    case_id   BIGINT NOT NULL,
    slot      BIGINT NOT NULL,
    item      BIGINT NOT NULL,
    execution BIGINT,
    PRIMARY KEY (run, case_id, slot, item)
) {clustered};

-- Why a unit is unfinished. The stage is empty for the execution itself, else
-- the criterion or metric.
CREATE TABLE run_errors (
    run     BIGINT NOT NULL,
    case_id BIGINT NOT NULL,
    slot    BIGINT NOT NULL,
    stage   TEXT NOT NULL,
    message {blob} NOT NULL,
    PRIMARY KEY (run, case_id, slot, stage)
);

CREATE TABLE test_reads (
    id      {row_id},
    at_ms   BIGINT NOT NULL,
    reader  TEXT NOT NULL,
    purpose TEXT NOT NULL,
    dataset TEXT NOT NULL,
    run     TEXT NOT NULL,
    cases   BIGINT NOT NULL
);
