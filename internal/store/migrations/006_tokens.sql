-- Who may use a shared UI. Only a token's SHA-256 is kept, and a revoked one
-- stays, so that the name on a label can still be looked up.
CREATE TABLE tokens (
    id         {row_id},
    hash       {blob} NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    revoked_ms BIGINT
);
CREATE UNIQUE INDEX tokens_in_force ON tokens (name) WHERE revoked_ms IS NULL;
