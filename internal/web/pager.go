package web

import "strconv"

// pager is a page of a list, for the template "pager".
type pager struct {
	// The page holds the members from Offset up to, and without, Last.
	Offset, Last, Total int
	Previous, Next      string
}

// paged loads the page of a list that the parameter page asks for. load returns the
// length of the whole list, and is called again if that page is past its end.
func (r *request) paged(size int, load func(offset, limit int) (total int, _ error)) (pager, error) {
	page, err := r.number("page")
	if err != nil {
		return pager{}, err
	}
	offset := (max(page, 1) - 1) * size
	total, err := load(offset, size)
	if err != nil {
		return pager{}, err
	}
	p, err := r.pager(total, size)
	if err == nil && p.Offset != offset {
		_, err = load(p.Offset, size)
	}
	return p, err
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
