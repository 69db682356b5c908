-- Counts of the commits that changed something: see Revision.
CREATE TABLE revisions (
    scope   BIGINT NOT NULL,
    counter BIGINT NOT NULL,
    commits BIGINT NOT NULL,
    PRIMARY KEY (scope, counter)
) {clustered};
