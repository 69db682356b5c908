-- What is known about how an execution was captured, as the bits of
-- evidence.Facts. Earlier executions get FactUnstated.
ALTER TABLE executions ADD COLUMN facts BIGINT NOT NULL DEFAULT 1;

-- The few executions that leaked a secret (evidence.FactsOfLeak), so that a
-- report finds them without reading the rest.
CREATE INDEX executions_leaked ON executions (id) WHERE (facts & 192) <> 0;

-- Executions that planning no longer finds, with the place that each had. The
-- runs that hold one keep it.
CREATE TABLE set_aside (
    execution {row_ref},
    behaviour BIGINT NOT NULL,
    case_id   BIGINT NOT NULL,
    slot      BIGINT NOT NULL,
    reason    TEXT NOT NULL
);
CREATE INDEX set_aside_by_place ON set_aside (behaviour, case_id, slot);

-- Set for a verdict that was asked for again because the one before was unreadable,
-- and listed for each result that rests on such a verdict.
ALTER TABLE verdicts ADD COLUMN redone SMALLINT NOT NULL DEFAULT 0;
CREATE TABLE redone_results (
    grading   BIGINT NOT NULL,
    execution BIGINT NOT NULL,
    item      BIGINT NOT NULL,
    PRIMARY KEY (grading, execution, item)
) {clustered};

-- The verdicts that a run asks for again: all, or the unreadable ones, up to a row.
CREATE TABLE rejudgings (
    run          {row_ref},
    last_verdict BIGINT NOT NULL,
    scope        TEXT NOT NULL
);

-- Results are kept apart by generation. A function has one for each state of the
-- files that it loaded, and a criterion one for each time that it was judged again.
CREATE TABLE generations (
    subject {blob} NOT NULL,
    number  BIGINT NOT NULL,
    PRIMARY KEY (subject, number)
);
CREATE TABLE loaded_files (
    subject {blob} NOT NULL,
    number  BIGINT NOT NULL,
    path    TEXT NOT NULL,
    digest  {blob} NOT NULL,
    PRIMARY KEY (subject, number, path)
);

-- The last execution that was stored in format 8 or earlier, if there was one.
CREATE TABLE last_old_execution (execution {row_ref});
INSERT INTO last_old_execution SELECT id FROM executions ORDER BY id DESC LIMIT 1;

-- Counts of the commits that changed something: see Revision.
CREATE TABLE revisions (
    scope   BIGINT NOT NULL,
    counter BIGINT NOT NULL,
    commits BIGINT NOT NULL,
    PRIMARY KEY (scope, counter)
) {clustered};

-- An item's split now follows from the item alone, and not from the first item of
-- its case that the store saw. cases.split is no longer read. resplitItems corrects
-- the items, and their runs are packed again.
DELETE FROM packed_runs;

-- The draw that a handout was last made for, by its frame's key. Earlier handouts have frame 0.
ALTER TABLE handouts ADD COLUMN frame BIGINT NOT NULL DEFAULT 0;
ALTER TABLE handouts ADD COLUMN stratum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE handouts ADD COLUMN place BIGINT NOT NULL DEFAULT 0;

-- The draws that a labeller saw, and the order of each sheet's rows, as JSON.
CREATE TABLE sightings (
    id        {row_id},
    hash      {blob} NOT NULL UNIQUE,
    criterion {blob} NOT NULL,
    body      {blob} NOT NULL
);
CREATE TABLE sheets (
    id   {row_id},
    hash {blob} NOT NULL UNIQUE,
    body {blob} NOT NULL
);

-- The label keys that were handed out in format 8 or earlier, to a sheet or a
-- labeller that answered nothing. Nobody is taken to have seen them.
CREATE TABLE unreturned (
    hash      {blob} NOT NULL PRIMARY KEY,
    criterion {blob} NOT NULL
);
INSERT INTO unreturned SELECT hash, criterion FROM handouts
    WHERE holder NOT IN (SELECT h.holder FROM handouts h JOIN labels l ON l.hash = h.hash);
