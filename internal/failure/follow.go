package failure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/prose"
)

// follow brings a mode that was read from its file into line with the reviews and codes
// as they now are. It writes nothing: the file catches up when the mode is next saved.
//
// A trace that this store knows nothing of contradicts nothing, so a confirmed mode
// stays confirmed in a fresh checkout.
func (a *Analysis) follow(ctx context.Context, m *Mode) error {
	m.reset()
	a.dropContradicted(m)
	if joined := a.joinedSince(m); len(joined) > 0 {
		m.Changes = append(m.Changes, fmt.Sprintf("A merge has brought in the incidents of %s.", prose.List(joined)))
	}
	m.Confirmed = m.Confirmed && len(m.Changes) == 0
	if m.Confirmed {
		return nil
	}
	a.refillExamples(m)
	if len(m.Contrasts) < len(m.written.Contrasts) {
		return a.refillContrasts(ctx, m, len(m.written.Contrasts))
	}
	return nil
}

// Refresh has the modes follow the changes that were made to codes, and returns those
// that are no longer confirmed.
func (a *Analysis) Refresh(ctx context.Context) (drafts []*Mode, _ error) {
	for _, m := range a.Modes {
		confirmed := m.Confirmed
		if err := a.follow(ctx, m); err != nil {
			return nil, err
		}
		if confirmed && !m.Confirmed {
			drafts = append(drafts, m)
		}
	}
	return drafts, nil
}

func (a *Analysis) dropContradicted(m *Mode) {
	drop := func(links []Link, role string, why func(evidence.ID) string) (kept []Link) {
		for _, link := range links {
			if reason := why(link.Trace); reason != "" {
				m.Changes = append(m.Changes, fmt.Sprintf("The %s %s was dropped, as %s.", role, link.Trace.Short(), reason))
			} else {
				kept = append(kept, link)
			}
		}
		return kept
	}
	m.Examples = drop(m.Examples, "example", func(trace evidence.ID) string { return a.whyNoExample(m, trace) })
	m.Contrasts = drop(m.Contrasts, "contrast", a.whyNoContrast)
}

// whyNoExample is empty unless the evidence now says that a trace does not show the mode.
func (a *Analysis) whyNoExample(m *Mode, trace evidence.ID) string {
	ofMode := func(code string) bool { return slices.Contains(a.CodesOf(m), a.codebook.resolve(code)) }
	switch {
	case a.found.reviewed[trace] && a.found.byTrace[trace] == nil:
		return "its review no longer fails it"
	case a.found.cleared[trace] && a.found.byTrace[trace] == nil:
		return "its labels no longer say that it fails"
	case slices.ContainsFunc(a.codebook.taken[trace], ofMode) && !slices.ContainsFunc(a.codebook.traceCodes[trace], ofMode):
		return "it no longer has one of the mode's codes"
	}
	return ""
}

// whyNoContrast is empty unless the evidence now says that a trace did not pass.
func (a *Analysis) whyNoContrast(trace evidence.ID) string {
	switch in := a.found.byTrace[trace]; {
	case in != nil && (in.Reviewed() || len(in.Codes) > 0):
		return "it has since been found to fail"
	case a.found.reviewed[trace] && !a.found.passed[trace]:
		return "its review no longer passes it"
	}
	return ""
}

// joinedSince returns the codes that merges have added to a mode since it was last confirmed.
func (a *Analysis) joinedSince(m *Mode) []string {
	if !m.Confirmed {
		return nil
	}
	version := m.Versions[m.Version-1]
	confirmed := version.Groups
	if confirmed == nil { // the first release recorded only the day
		day, _ := time.ParseInLocation(time.DateOnly, version.On, time.Local)
		confirmed = a.codebook.before(day.AddDate(0, 0, 1)).originsOf(m.Codes)
	}
	return slices.DeleteFunc(a.codebook.originsOf(m.Codes), func(code string) bool {
		return slices.Contains(confirmed, code) || slices.Contains(m.Codes, code)
	})
}

// refillExamples replaces those of a draft's examples that were dropped or cannot be read
// here, and gives it enough to be confirmed, as far as its incidents allow.
func (a *Analysis) refillExamples(m *Mode) {
	list := a.IncidentsOf(m)
	wanted := len(m.written.Examples)
	if wanted < leastExamples {
		wanted = mostExamples
	}
	if len(list) >= leastExamples {
		m.Examples = slices.DeleteFunc(m.Examples, func(l Link) bool { return a.found.byTrace[l.Trace] == nil })
	}
	for _, in := range varied(list, len(list)) {
		if len(m.Examples) < wanted && !linksTo(m.Examples, in.Trace) {
			m.Examples = append(m.Examples, in.At(in.Notes[0]))
		}
	}
}

// refillContrasts adds passing traces until the mode has so many.
func (a *Analysis) refillContrasts(ctx context.Context, m *Mode, wanted int) error {
	passing, err := a.passing(ctx, a.IncidentsOf(m))
	for _, c := range passing {
		if len(m.Contrasts) < wanted && !linksTo(m.Contrasts, c.Trace) {
			m.Contrasts = append(m.Contrasts, c.Link)
		}
	}
	return err
}

func linksTo(links []Link, trace evidence.ID) bool {
	return slices.ContainsFunc(links, func(l Link) bool { return l.Trace == trace })
}

// Confirmable reports whether the mode has enough examples.
func (m *Mode) Confirmable() bool { return len(m.Examples) >= leastExamples }
