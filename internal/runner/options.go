package runner

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// longestNote is the most characters that a run's note may have.
const longestNote = 500

// check refuses options that contradict each other, or that have a bad value.
func (o *Options) check() error {
	switch {
	case o.Resume && o.Fresh:
		return notice.Errorf(notice.InvalidRequest, "resuming and starting afresh contradict each other").
			Advise("give %s or %s", notice.Resume, notice.Fresh)
	case o.Fresh && (o.RedoFailed || o.RedoUnknown):
		return notice.Errorf(notice.InvalidRequest, "redoing everything and redoing a part contradict each other").
			Advise("%s does everything again, and %s only a part: give one", notice.Fresh, notice.Redo)
	}
	return o.checkValues()
}

// checkValues refuses what the project's keys would, and puts the split in its
// usual spelling and the note on one line. A zero leaves the project's setting.
func (o *Options) checkValues() error {
	var faults []error
	refuse := func(option string, given bool, fault error) {
		if given && fault != nil {
			faults = append(faults, notice.Errorf(notice.InvalidRequest, "%s %w", option, fault))
		}
	}
	refuse("the sample", o.Sample < 0, errors.New("cannot be negative"))
	refuse("repeats", o.Repeats != 0, project.CheckRepeats(o.Repeats))
	refuse("concurrency", o.Concurrency != 0, project.CheckConcurrency(o.Concurrency))
	refuse("the spending cap", o.MaxCostUSD != 0, project.CheckCap(o.MaxCostUSD))
	o.Note = strings.Join(strings.Fields(strings.ToValidUTF8(o.Note, "\ufffd")), " ")
	refuse("the note", utf8.RuneCountInString(o.Note) > longestNote, fmt.Errorf("has more than %d characters: shorten it", longestNote))
	if o.Split != "" {
		faults = append(faults, o.Split.UnmarshalText([]byte(o.Split)))
	}
	return errors.Join(faults...)
}
