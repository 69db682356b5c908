-- What is known about how an execution was captured, as the bits of
-- evidence.Facts. Earlier executions get FactUnstated.
ALTER TABLE executions ADD COLUMN facts BIGINT NOT NULL DEFAULT 1;
