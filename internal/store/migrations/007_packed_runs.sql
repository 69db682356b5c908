-- A complete run's rows and results, laid out to be read at once. They are
-- derived, and hold only while the stamp is that of the evidence.
CREATE TABLE packed_runs (
    run   BIGINT NOT NULL,
    stamp {blob} NOT NULL,
    part  BIGINT NOT NULL,
    body  {blob} NOT NULL,
    PRIMARY KEY (run, stamp, part)
);
