-- Each time that labels of the test split measured proposed instructions for a judge.
-- The body holds keys and no text.
CREATE TABLE judge_tries (
    hash {blob} NOT NULL PRIMARY KEY,
    body {blob} NOT NULL
);
