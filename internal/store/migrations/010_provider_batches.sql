-- Batches of model calls at a provider. Each is stored before it is sent, and gets
-- its remote_id once the provider is known to have it.
CREATE TABLE provider_batches (
    id         {row_id},
    token      TEXT NOT NULL,
    service    {blob} NOT NULL,
    model      TEXT NOT NULL,
    arm        TEXT NOT NULL,
    requests   BIGINT NOT NULL,
    cost       BIGINT NOT NULL,
    sent_ms    BIGINT NOT NULL,
    state      TEXT NOT NULL,
    input_file TEXT NOT NULL,
    remote_id  TEXT NOT NULL,
    cancelled  SMALLINT NOT NULL
);

-- The calls in those batches, until their replies have become executions or
-- verdicts. What was asked is never stored. The status is 0 before the batch is
-- collected, -1 if no reply came, and else that of the reply.
CREATE TABLE batched_calls (
    hash    {blob} PRIMARY KEY,
    batch   BIGINT NOT NULL,
    case_id BIGINT NOT NULL,
    terms   {blob} NOT NULL,
    losses  BIGINT NOT NULL,
    status  BIGINT NOT NULL,
    secrets TEXT NOT NULL,
    reply   {blob}
);
CREATE INDEX batched_calls_by_batch ON batched_calls (batch);
