package gate

// ItemOf implements [estimate.Rows]. A table tells cases apart, but not their dataset rows.
func (r *unitRun) ItemOf(int) int64 { return 0 }
