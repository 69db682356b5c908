package view

import (
	"fmt"

	"github.com/assay-eval/assay/notice"
)

// Remark is a note on a result, which a terminal and a web page both show.
type Remark struct {
	Tone Tone
	Text string
	// Advice follows the text, as that of a [notice.Notice] does.
	Advice notice.Advice
}

// Remarks gives notices a tone.
func Remarks(tone Tone, notices ...notice.Notice) (remarks []Remark) {
	for _, n := range notices {
		remarks = append(remarks, Remark{Tone: tone, Text: n.Message, Advice: n.Advice})
	}
	return remarks
}

func remarkf(tone Tone, format string, args ...any) Remark {
	return Remark{Tone: tone, Text: fmt.Sprintf(format, args...)}
}

func (r Remark) advise(format string, args ...any) Remark {
	r.Advice = notice.Advice{Format: format, Args: args}
	return r
}

// Spell returns the text followed by its advice.
func (r Remark) Spell(s notice.Speller) string {
	return notice.Notice{Message: r.Text, Advice: r.Advice}.Spell(s)
}

// Remarks adds a note for each remark.
func (p *Page) Remarks(remarks ...Remark) {
	for _, r := range remarks {
		p.Note(r.Tone, "%s", r.Spell(p.style.Commands))
	}
}
