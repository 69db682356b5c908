package scaffold

import "slices"

// isFree reports whether a column has values and no part yet, nor has one that it is inside.
func (l *layout) isFree(c *column) bool {
	for outer := c; outer != nil; outer = outer.parent {
		if l.taken[outer] || l.leftOut[outer] != "" {
			return false
		}
	}
	return isFilled(c) && !l.usesPartOf(c)
}

func (l *layout) usesPartOf(c *column) bool {
	return slices.ContainsFunc(c.children, func(inner *column) bool { return l.taken[inner] || l.usesPartOf(inner) })
}

func (l *layout) claim(c *column) *column {
	if c != nil {
		l.taken[c] = true
	}
	return c
}

// find returns the first free and suitable column, or nil.
func (l *layout) find(suits func(*column) bool) *column {
	for _, c := range l.columns {
		if l.isFree(c) && suits(c) {
			return c
		}
	}
	return nil
}

func (l *layout) takeFirst(suits func(*column) bool) *column { return l.claim(l.find(suits)) }

// findNamed returns the first free and suitable column that has one of the names, or nil.
func (l *layout) findNamed(names []string, suits func(*column) bool) *column {
	for _, name := range names {
		if c := l.find(func(c *column) bool { return c.key() == name && suits(c) }); c != nil {
			return c
		}
	}
	return nil
}

func (l *layout) take(names []string, suits func(*column) bool) *column {
	return l.claim(l.findNamed(names, suits))
}
