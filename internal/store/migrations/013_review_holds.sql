-- Who has a trace open in a review queue, and until when. The trace is the key of its ID.
CREATE TABLE review_holds (
    basis    {blob} NOT NULL,
    source   TEXT NOT NULL,
    trace    BIGINT NOT NULL,
    reviewer TEXT NOT NULL,
    until_ms BIGINT NOT NULL,
    PRIMARY KEY (basis, source, trace)
);
