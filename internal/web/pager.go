package web

import "strconv"

// pager is a page of a list, for the template "pager".
type pager struct {
	// The page holds the members from Offset up to, and without, Last.
	Offset, Last, Total int
	Previous, Next      string
}

// pager reads the parameter page. One past the end is the last.
func (r *request) pager(total, size int) (pager, error) {
	page, err := r.number("page")
	page = min(max(page, 1), max((total+size-1)/size, 1))
	p := pager{Offset: (page - 1) * size, Last: min(page*size, total), Total: total}
	if page == 2 {
		p.Previous = r.changed("page", "")
	} else if page > 2 {
		p.Previous = r.changed("page", strconv.Itoa(page-1))
	}
	if p.Last < total {
		p.Next = r.changed("page", strconv.Itoa(page+1))
	}
	return p, err
}
