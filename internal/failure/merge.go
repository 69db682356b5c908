package failure

import (
	"slices"
	"time"
)

// MergePlan says what [Analysis.Merge] would do.
type MergePlan struct {
	From, Into Code
	// Renames is true if no code has the new name yet.
	Renames bool
	// Drafts are the confirmed modes that would come to group other incidents.
	Drafts []*Mode
}

// PlanMerge changes nothing.
func (a *Analysis) PlanMerge(code, into string) (plan MergePlan, _ error) {
	from, to, err := a.fromAndTo(code, into)
	if err != nil {
		return plan, err
	}
	count := func(code string) (n int) {
		for _, in := range a.found.list {
			if slices.Contains(in.Codes, code) {
				n++
			}
		}
		return n
	}
	plan = MergePlan{From: a.code(from, count(from)), Into: a.code(to, count(to)), Renames: !slices.Contains(a.codebook.names, to)}
	for _, m := range a.Modes {
		codes := a.CodesOf(m)
		if m.Confirmed && !plan.Renames && slices.Contains(codes, from) != slices.Contains(codes, to) {
			plan.Drafts = append(plan.Drafts, m)
		}
	}
	return plan, nil
}

// originsOf returns the first names of all that some codes now stand for, sorted.
// Renaming a code leaves them as they are, and merging two codes joins theirs.
func (c *codebook) originsOf(codes []string) (origins []string) {
	for _, code := range codes {
		origins = append(origins, c.origins[c.resolve(slug(code))]...)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// before returns the codebook as it stood until a time.
func (c *codebook) before(end time.Time) *codebook {
	earlier := newCodebook()
	for _, e := range c.events {
		if e.At.Before(end) {
			earlier.apply(e)
		}
	}
	return earlier
}
