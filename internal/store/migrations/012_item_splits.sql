-- An item's split now follows from the item alone, and not from the first item of
-- its case that the store saw. cases.split is no longer read. resplitItems corrects
-- the items, and their runs are packed again.
DELETE FROM packed_runs;
