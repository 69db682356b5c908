package view

import (
	"slices"
	"strings"
)

// Failure says why a command could not evaluate.
func Failure(p *Page, command, message string) {
	p.Lead("COULD NOT EVALUATE: %s exited with 2, which is neither a pass nor a rejection.", command)
	p.Diagnostic(message)
}

// Failure writes why a command could not evaluate, as a suite with one error.
func (j *JUnit) Failure(command, message string) {
	first, _, _ := strings.Cut(message, "\n")
	test := Test{Class: command, Name: "could not evaluate", Error: &Finding{Message: Line(first), Detail: Clean(message)}}
	j.Suite(Suite{Name: command, Tests: 1, Errors: 1}, slices.Values([]Test{test}))
}
