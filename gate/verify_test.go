package gate_test

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

// richBundle uses every field that a bundle can hold.
func richBundle() *gate.Bundle {
	table := func(rows ...string) draft {
		t := draft{Policy: digest("policy"), Columns: []gate.Column{
			{Name: "good", Fallible: true, Calibration: evidence.Text("60 of 63")},
			{Name: "latency", Kind: gate.KindMilliseconds, Scale: 1000},
		}}
		for i, text := range rows {
			t.Rows = append(t.Rows, gate.Row{Case: digest(i), Trace: digest(text), Cluster: "g", Tags: []string{"test", "lang=en"}, Cells: cells(text)})
		}
		t.Rows[0].Tags = append(t.Rows[0].Tags, "private")
		return t
	}
	baseline := table("P 900", "F 1200", "P 800")
	named := func(id string) edit { return func(r *req) { r.ID = id } }
	return must(build(contractOf(
		need("good.pass_rate", atLeast("90%"), named("a"), byLanguage, func(r *req) { r.Criticality = gate.Severe }),
		need("good.pass_rate", between("10%", "90%"), named("b"), borrowed, useValue, maxUnknown("50%")),
		need("good.pass_rate", noWorse(baseline.digest(), "40%"), named("c")),
		need("latency.p95", atMost("2s"), named("d"), func(r *req) { r.Population, r.Slice = "test", "lang=en" }),
	), table("P@1=P~P 1000", "U@2 1500", "F@3=F 700"), []draft{baseline}, plusMinus(500)))
}

// leaves returns the start and end of each string, number and boolean value in data.
func leaves(data []byte) (spans [][2]int) {
	dec := jsontext.NewDecoder(bytes.NewReader(data))
	for {
		if kind := dec.PeekKind(); kind == 0 {
			return spans
		} else if strings.ContainsRune("{}[]", rune(kind)) {
			must(dec.ReadToken())
			continue
		}
		size := len(must(dec.ReadValue()))
		if container, n := dec.StackIndex(dec.StackDepth()); container == '[' || n%2 == 0 {
			spans = append(spans, [2]int{int(dec.InputOffset()) - size, int(dec.InputOffset())})
		}
	}
}

func TestChangingAnyOneValueFailsVerification(t *testing.T) {
	options := gate.VerifyOptions{Estimator: plusMinus(500)}
	for name, data := range map[string][]byte{"report": must(forgeReport().Encode()), "bundle": encoded(richBundle())} {
		t.Run(name, func(t *testing.T) {
			must(verify(data, options))
			spans := leaves(data)
			// Values from elsewhere in the file are the likeliest to pass for legal.
			others := []string{"0", "false", "null", `""`, `"reject"`, `"accept"`, `"severe"`, `"bound"`}
			for _, s := range spans {
				others = append(others, string(data[s[0]:s[1]]))
			}
			replace := func(t interface{ Errorf(string, ...any) }, s [2]int, value string) {
				edited := string(data[:s[0]]) + value + string(data[s[1]:])
				if _, err := verify([]byte(edited), options); err == nil && edited != string(data) {
					t.Errorf("%s still verifies as %s, after %s", data[s[0]:s[1]], value, data[max(0, s[0]-60):s[0]])
				}
			}
			nudge := func(s [2]int, at int) string {
				value := bytes.Clone(data[s[0]:s[1]])
				value[at] ^= 1
				return string(value)
			}
			for _, s := range spans {
				replace(t, s, nudge(s, (s[1]-s[0])/2))
			}
			rapid.Check(t, func(t *rapid.T) {
				s := rapid.SampledFrom(spans).Draw(t, "value")
				replace(t, s, rapid.SampledFrom(others).Draw(t, "replacement"))
				replace(t, s, nudge(s, rapid.IntRange(0, s[1]-s[0]-1).Draw(t, "byte")))
			})
		})
	}
}

func TestVerifyNamesTheEdit(t *testing.T) {
	contract, observed := forge()
	observed[2].Value = lit("1")
	data := must(must(gate.Evaluate(contract, observed)).Encode())
	for _, tt := range []struct{ pattern, replacement, want string }{
		{`"reject"`, `"accept"`, `at "/decision" the report has "accept", but its contract and observations give "reject"`},
		{`"passed": 9`, `"passed": 10`, `"/passed"`},
		{`"severe_failures": \[[^]]*]`, `"severe_failures": []`, `"/severe_failures/0"`},
		{`"95%"`, `"90%"`, `"/contract_digest"`},
		{`"95%"`, `"9500bps"`, `"/contract/requirements/0/at_least"`},
		{`"failed": 1,`, `"failed": 1, "approved": true,`, `"/approved"`},
		{`"1850ms"`, `"1850B"`, "cannot be compared"},
	} {
		_, err := verify(regexp.MustCompile(tt.pattern).ReplaceAll(data, []byte(tt.replacement)), gate.VerifyOptions{})
		wantError(t, err, tt.want)
		if !isRefusal(err) {
			t.Errorf("%v is not a VerificationError", err)
		}
	}
}

func TestVerifyIgnoresLayout(t *testing.T) {
	report := forgeReport()
	data := jsontext.Value(bytes.ReplaceAll(must(report.Encode()), []byte("\n"), []byte("\r\n")))
	must(verify(data, gate.VerifyOptions{Digest: report.Digest()}))
	if err := data.Canonicalize(); err != nil {
		t.Fatal(err)
	}
	if _, err := verify(data, gate.VerifyOptions{Digest: report.Digest()}); err != nil {
		t.Error(err)
	}
}

func TestFilesSavedOnWindows(t *testing.T) {
	report := forgeReport()
	observed := must(json.Marshal(map[string]observations{"observations": report.Observations}))
	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		if _, err := verify(must(saved.NewEncoder().Bytes(must(report.Encode()))), gate.VerifyOptions{Digest: report.Digest()}); err != nil {
			t.Errorf("%s: %v", saved, err)
		}
		if got, err := gate.ParseObservations(must(saved.NewEncoder().Bytes(observed))); err != nil || !slices.Equal(got, report.Observations) {
			t.Errorf("%s: %v, %v", saved, got, err)
		}
	}
}

func TestConsistentForgeries(t *testing.T) {
	options := gate.VerifyOptions{Estimator: plusMinus(500)}
	bundle := richBundle()
	trusted := bundle.Report.Digest()
	claims := bundle.Report.Observations
	claims[0].Value, claims[0].Interval = lit("99%"), &gate.Interval{Low: lit("95%")}
	bundle.Report = must(gate.Evaluate(bundle.Report.Contract, claims))

	_, err := verify(must(bundle.Report.Encode()), gate.VerifyOptions{Digest: trusted})
	wantError(t, err, "not the expected")
	_, err = verify(encoded(bundle), options)
	wantError(t, err, `the observation for "a" is not what its rows give`)

	bundle = richBundle()
	bundle.Baselines = append(bundle.Baselines, must(tableOf(check, "P").table()))
	_, err = verify(encoded(bundle), options)
	wantError(t, err, "no receipt covers")
}

func TestBundlesInOtherLayouts(t *testing.T) {
	options := gate.VerifyOptions{Estimator: plusMinus(500)}
	data := encoded(richBundle())
	sorted := jsontext.Value(bytes.Clone(data))
	if err := errors.Join(sorted.Canonicalize(), sorted.Indent()); err != nil {
		t.Fatal(err)
	}
	v := must(verify(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(sorted)), options))
	wantError(t, v.Bundle.Write(io.Discard, nil), "cannot be written again")

	for _, tt := range []struct{ pattern, replacement, want string }{
		{`"report":.*?,"table":`, `"table":`, "has no report"},
		{`,"table":.*,"baselines"`, `,"baselines"`, "rows are missing"},
		{`"table":\{("policy":"[^"]*"),(.*)\},"baselines"`, `"table":{$2,$1},"baselines"`, "must come before the rows"},
		{`"rows":\[`, `"rows":7,"more":[`, "not a list"},
		{`"rows":\[\{`, `"rows":[{"note":"",`, `"/table/rows/0/note"`},
		{`"rows":\[`, `"note":"","rows":[`, `"/table/note"`},
		{`"table":\{`, `"note":"","table":{`, `"/note"`},
		{`\n`, `{}`, "after top-level value"},
		{`\]\}\]\}\n`, ``, "unexpected EOF"},
	} {
		_, err := verify(regexp.MustCompile(tt.pattern).ReplaceAll(data, []byte(tt.replacement)), options)
		if wantError(t, err, tt.want); !isRefusal(err) {
			t.Errorf("%v is not a VerificationError", err)
		}
	}
}

func TestUnreadColumnIsRefused(t *testing.T) {
	table := tableOf(check, "P")
	bundle := must(build(contractOf(need("x.pass_rate", atLeast("1%"))), table, nil, nil))
	table.Columns, table.Rows[0].Cells = append(table.Columns, gate.Column{Name: "y"}), cells("P F")
	bundle.Table = must(table.table())
	_, err := verify(encoded(bundle), gate.VerifyOptions{})
	wantError(t, err, "no receipt covers")
}

func TestVerifyRecomputesEstimates(t *testing.T) {
	data := encoded(richBundle())
	if _, err := verify(data, gate.VerifyOptions{}); !isRefusal(err) {
		t.Errorf("with the standard estimator, which did not make it: %v", err)
	}
	if _, err := verify(data, gate.VerifyOptions{Estimator: plusMinus(501)}); !isRefusal(err) {
		t.Errorf("with other limits: %v", err)
	}
	plain := must(build(contractOf(need("x.pass_rate", atLeast("1%"))), tableOf(check, "P"), nil, nil))
	if v, err := verify(encoded(plain), gate.VerifyOptions{Estimator: plusMinus(1)}); err != nil || v.Bundle == nil {
		t.Errorf("a bundle without intervals: %v", err)
	}
}

func TestOtherFilesAreNotRefusals(t *testing.T) {
	for _, data := range []string{"", "[]", "{}", "<html>", `{"format": 1}`, `{"a": {"format": "x"}, "format": "assay.gate.report/2"}`, `{"a`} {
		if _, err := verify([]byte(data), gate.VerifyOptions{}); err == nil || isRefusal(err) {
			t.Errorf("%q gave %v", data, err)
		}
	}
}

func TestAFailedReadIsNotARefusal(t *testing.T) {
	data, broken := encoded(richBundle()), errors.New("the disk is gone")
	for _, read := range []int{0, len(data) - 100} {
		_, err := gate.Verify(io.MultiReader(bytes.NewReader(data[:read]), iotest.ErrReader(broken)), gate.VerifyOptions{})
		if !errors.Is(err, broken) || isRefusal(err) {
			t.Errorf("after %d bytes: %v", read, err)
		}
	}
}

func FuzzVerify(f *testing.F) {
	bundle := richBundle()
	private, _ := keyPair(f)
	f.Add(encoded(bundle))
	f.Add(signedBy(private, bundle))
	f.Add(must(bundle.Report.Encode()))
	f.Add(must(gate.Sign(must(bundle.Report.Encode()), private)))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := verify(data, gate.VerifyOptions{Estimator: plusMinus(500)})
		if err == nil && v.Report.Digest() != bundle.Report.Digest() {
			t.Errorf("another report verified: %s", data)
		}
	})
}
