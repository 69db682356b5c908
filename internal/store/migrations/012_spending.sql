-- What each run paid for each stage of its work, which adds up to the run's own
-- totals. The last three columns serve forecasts: see Spending.
CREATE TABLE run_spending (
    run              BIGINT NOT NULL,
    kind             TEXT NOT NULL,
    name             TEXT NOT NULL,
    grading          {blob} NOT NULL,
    calls            BIGINT NOT NULL,
    unmetered        BIGINT NOT NULL,
    input_tokens     BIGINT NOT NULL,
    cached_tokens    BIGINT NOT NULL,
    output_tokens    BIGINT NOT NULL,
    reasoning_tokens BIGINT NOT NULL,
    cost             BIGINT NOT NULL,
    saved_by_cache   BIGINT NOT NULL,
    saved_by_batch   BIGINT NOT NULL,
    saved_by_tier    BIGINT NOT NULL,
    made             BIGINT NOT NULL,
    estimated_input  BIGINT NOT NULL,
    counted_input    BIGINT NOT NULL,
    PRIMARY KEY (run, kind, name, grading)
) {clustered};
