package view

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// JUnit streams test suites as XML. Its first error is kept for [JUnit.Close].
type JUnit struct {
	out     io.Writer
	encoder *xml.Encoder
	err     error
}

// Suite opens a group of tests. Its counts come first in the file.
type Suite struct {
	Name                             string
	Tests, Failures, Errors, Skipped int
	Properties                       []Property
}

// Property is a named figure of a suite.
type Property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Test passed, unless one of its findings is set.
type Test struct {
	XMLName struct{} `xml:"testcase"`
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Seconds string   `xml:"time,attr,omitempty"`
	Failure *Finding `xml:"failure"`
	Error   *Finding `xml:"error"`
	Skipped *Finding `xml:"skipped"`
}

// Finding says why a test did not pass.
type Finding struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

var suitesElement = xml.StartElement{Name: xml.Name{Local: "testsuites"}}

// NewJUnit starts a file.
func NewJUnit(w io.Writer) *JUnit {
	j := &JUnit{out: w, encoder: xml.NewEncoder(w)}
	j.encoder.Indent("", indent)
	_, j.err = io.WriteString(w, xml.Header)
	j.keep(j.encoder.EncodeToken(suitesElement))
	return j
}

func (j *JUnit) keep(err error) { j.err = cmp.Or(j.err, err) }

// Suite writes a suite with its tests.
func (j *JUnit) Suite(suite Suite, tests iter.Seq[Test]) {
	attribute := func(name string, value any) xml.Attr {
		return xml.Attr{Name: xml.Name{Local: name}, Value: Line(fmt.Sprint(value))}
	}
	start := xml.StartElement{Name: xml.Name{Local: "testsuite"}, Attr: []xml.Attr{
		attribute("name", suite.Name), attribute("tests", suite.Tests), attribute("failures", suite.Failures),
		attribute("errors", suite.Errors), attribute("skipped", suite.Skipped),
	}}
	j.keep(j.encoder.EncodeToken(start))
	j.keep(j.encoder.Encode(struct {
		XMLName struct{}   `xml:"properties"`
		List    []Property `xml:"property"`
	}{List: suite.Properties}))
	for test := range tests {
		if j.keep(j.encoder.Encode(test)); j.err != nil {
			return
		}
	}
	j.keep(j.encoder.EncodeToken(start.End()))
}

// Close ends the file.
func (j *JUnit) Close() error {
	if j.err != nil {
		return j.err
	}
	err := errors.Join(j.encoder.EncodeToken(suitesElement.End()), j.encoder.Close())
	if err == nil {
		_, err = io.WriteString(j.out, "\n")
	}
	return err
}

// Run writes a run as a suite, with a test for each case and criterion. UNKNOWN
// and not applicable are skipped tests, and an unfinished one is an error.
func (j *JUnit) Run(run *summary.RunReport, answers map[evidence.Outcome]int, cases iter.Seq2[cases.Case, error]) {
	suite := Suite{
		Name: run.Arm + " on " + run.Evaluation, Failures: answers[evidence.Fail], Errors: answers[0],
		Skipped: answers[evidence.Unknown] + answers[evidence.NotApplicable], Properties: []Property{{"run", run.ID}},
	}
	suite.Tests = answers[evidence.Pass] + suite.Failures + suite.Errors + suite.Skipped
	for _, n := range report.RedoneNotices("This run", run.Redone) {
		suite.Properties = append(suite.Properties, Property{"redone", n.Spell(Commands{})})
	}
	for _, c := range run.Criteria {
		suite.Properties = append(suite.Properties, Property{c.Criterion + ".judged", Rate(c.AsJudged())})
		if c.Corrected != nil {
			suite.Properties = append(suite.Properties, Property{c.Criterion + ".corrected", Rate(*c.Corrected)})
		}
		if c.Note != "" {
			suite.Properties = append(suite.Properties, Property{c.Criterion + ".note", c.Note})
		}
	}
	j.Suite(suite, func(yield func(Test) bool) {
		for c, err := range cases {
			j.keep(err)
			for _, verdict := range c.Verdicts {
				if !yield(caseTest(&c, verdict)) {
					return
				}
			}
		}
	})
}

func caseTest(c *cases.Case, v cases.CaseVerdict) Test {
	const messageWidth, detailWidth = 200, 2000
	test := Test{Class: Line(c.Arm + "." + v.Criterion), Name: Line(c.Name)}
	// A name must stay the same from run to run, and a trace's ID does not.
	if c.Item.Name == "" {
		test.Name = Excerpt(c.Item.Case.Input.String(), defaultWidth) + " [" + c.CaseID.Short() + "]"
	}
	if c.Repeat > 0 {
		test.Name += fmt.Sprintf(" (repeat %d)", c.Repeat+1)
	}
	if ms, ok := c.Metric(results.Latency); ok {
		test.Seconds = fmt.Sprintf("%.3f", ms/1000)
	}
	finding := &Finding{Message: Excerpt(cmp.Or(v.Reason, v.Answer().String()), messageWidth)}
	switch v.Answer() {
	case evidence.Pass:
	case evidence.Fail:
		test.Failure = finding
		if c.Trace != nil {
			finding.Detail = fmt.Sprintf("input: %s\noutput: %s\nreason: %s\nsee: %s", Excerpt(c.Item.Case.Input.String(), detailWidth),
				Excerpt(c.Trace.Output(), detailWidth), Excerpt(v.Reason, detailWidth), Commands{}.Action(notice.Show.On(c.Run, c.TraceID.Short())))
		}
	case evidence.Unknown, evidence.NotApplicable:
		test.Skipped = finding
	default:
		test.Error, finding.Message = finding, "not finished"
		if len(c.Errors) > 0 {
			finding.Message = Excerpt(c.Errors[0].Message, messageWidth)
		}
	}
	return test
}
