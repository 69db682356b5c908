-- What the relay added to an execution: see evidence.Relayed.
ALTER TABLE executions ADD COLUMN own_trace {blob};
ALTER TABLE executions ADD COLUMN offered {blob};
ALTER TABLE executions ADD COLUMN reused_calls BIGINT NOT NULL DEFAULT 0;
ALTER TABLE executions ADD COLUMN reused_cost BIGINT NOT NULL DEFAULT 0;

-- Replies to the model calls of applications. A request is kept only as its hash.
-- The body is null for a call that was made without reuse_calls, and the digest is
-- the body's. Asking again begins a generation, whose replies replace earlier ones.
CREATE TABLE recorded_calls (
    id         {row_id},
    case_id    BIGINT NOT NULL,
    hash       {blob} NOT NULL,
    generation BIGINT NOT NULL,
    digest     {blob},
    body       {blob},
    UNIQUE (case_id, hash)
);
