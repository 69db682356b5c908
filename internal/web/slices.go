package web

// moreSlices says how many slices a table has room for, for the template "more-slices".
type moreSlices struct {
	Shown, Total int
	// All leads to the same page with every slice.
	All string
}

// roomForSlices decides how many of a table's slices to show. The static site shows all.
func (r *request) roomForSlices(total int) moreSlices {
	const most = 30
	if r.Static || r.FormValue("all_slices") != "" {
		return moreSlices{Shown: total, Total: total}
	}
	return moreSlices{min(total, most), total, r.changed("all_slices", "on")}
}
