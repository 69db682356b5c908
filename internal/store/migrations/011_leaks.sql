-- The few executions that leaked a secret (evidence.FactsOfLeak), so that a
-- report finds them without reading the rest.
CREATE INDEX executions_leaked ON executions (id) WHERE (facts & 48) <> 0;
