-- Each decision of a gate. The body holds no case's text. The arm and the run are
-- empty for observations that came from a file.
CREATE TABLE gates (
    id         {row_id},
    contract   TEXT NOT NULL,
    arm        TEXT NOT NULL,
    run        TEXT NOT NULL,
    report     {blob} NOT NULL,
    created_ms BIGINT NOT NULL,
    body       {blob} NOT NULL
);
CREATE INDEX gates_by_contract ON gates (contract, id);

-- A case whose content was deleted on request, and must not come back.
CREATE TABLE tombstones (
    case_id    {row_ref},
    case_key   BIGINT NOT NULL,
    created_ms BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    reason     TEXT NOT NULL
);
