package cli_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// fill SHEET PATTERN [NOTE] labels every row of a sheet: Pass if its output matches,
// and else F, with the note. It saves as a spreadsheet in much of Europe does, with semicolons.
func fill(ts *testscript.TestScript, _ bool, args []string) {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(ts.ReadFile(args[0]), "\ufeff"))).ReadAll()
	ts.Check(err)
	output, label, good := slices.Index(rows[0], "output"), slices.Index(rows[0], "label"), regexp.MustCompile(args[1])
	for _, row := range rows[1:] {
		if row[label] = "F"; good.MatchString(row[output]) {
			row[label] = "Pass"
		} else if len(args) > 2 {
			row[slices.Index(rows[0], "note")] = args[2]
		}
	}
	var saved bytes.Buffer
	w := csv.NewWriter(&saved)
	w.Comma, w.UseCRLF = ';', true
	ts.Check(w.WriteAll(rows))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), saved.Bytes(), 0o600))
}

// expand FROM TO copies a file with the script's variables filled in.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
