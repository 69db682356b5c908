package gate_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/gate"
)

var literals = []struct {
	text      string
	want      gate.Value
	canonical string
}{
	{"true", gate.Boolean(true), "true"},
	{"FALSE", gate.Boolean(false), "false"},
	{"0", gate.Count(0), "0"},
	{"010", gate.Count(10), "10"},
	{"9223372036854775807", gate.Count(1<<63 - 1), "9223372036854775807"},
	{"95%", gate.BasisPoints(9500), "95%"},
	{" 99.40 % ", gate.BasisPoints(9940), "99.4%"},
	{"0.29%", gate.BasisPoints(29), "0.29%"},
	{"0%", gate.BasisPoints(0), "0%"},
	{"10000bps", gate.BasisPoints(10000), "100%"},
	{"2000ms", gate.Milliseconds(2000), "2000ms"},
	{"1.005s", gate.Milliseconds(1005), "1005ms"},
	{"2 min", gate.Milliseconds(120_000), "120000ms"},
	{"$0.08", gate.Microunits(80_000), "$0.08"},
	{"$10", gate.Microunits(10_000_000), "$10"},
	{"1microunits", gate.Microunits(1), "$0.000001"},
	{"64KiB", gate.Bytes(65_536), "64KiB"},
	{"1.5mib", gate.Bytes(1_572_864), "1536KiB"},
	{"2kB", gate.Bytes(2000), "2000B"},
	{"0B", gate.Bytes(0), "0B"},
}

func TestLiteralsParseExactly(t *testing.T) {
	for _, tt := range literals {
		got, err := gate.ParseValue(tt.text)
		if err != nil || !got.Equal(tt.want) || got.String() != tt.canonical {
			t.Errorf("ParseValue(%q) = %d %s (%s), %v; want %s", tt.text, got.Amount(), got.Kind(), got, err, tt.canonical)
		}
	}
}

func TestBadLiteralsSayHowToWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"0.95":                  "write 95% if it is a rate",
		"2.5":                   "a count is whole",
		"-1":                    "negative",
		"$-1":                   "negative",
		"NaN":                   "a rate (95%)",
		"1e3":                   "is not a value",
		"":                      "is not a value",
		"99,5%":                 "separator",
		"2,000ms":               "separator",
		"2.000ms":               "not a whole number of 1ms",
		"99.996%":               "not a whole number of 0.01%",
		"$0.0000001":            "not a whole number of $0.000001",
		"100.01%":               "over 100%",
		"10001bps":              "over 100%",
		"5 parsecs":             "unknown unit",
		"$5ms":                  "unknown unit",
		"9223372036854775808":   "too large",
		strings.Repeat("9", 65): "at most 64 characters",
	} {
		_, err := gate.ParseValue(text)
		wantError(t, err, want)
	}
}

func TestInvalidValuesAreNotWritten(t *testing.T) {
	for _, v := range []gate.Value{{}, gate.Count(-1), gate.Bytes(-1), gate.BasisPoints(10_001)} {
		if text, err := v.MarshalText(); err == nil {
			t.Errorf("%#v was written as %q", v, text)
		}
	}
}

func TestDeltasKeepTheirSign(t *testing.T) {
	for text, want := range map[string]gate.Delta{
		"-1.5%":  gate.NewDelta(gate.KindBasisPoints, -150),
		"+20ms":  gate.NewDelta(gate.KindMilliseconds, 20),
		"-$0.01": gate.NewDelta(gate.KindMicrounits, -10_000),
	} {
		var got gate.Delta
		if err := got.UnmarshalText([]byte(text)); err != nil || !got.Equal(want) || string(must(got.MarshalText())) != text {
			t.Errorf("%q read as %d %s, %v", text, got.Amount(), got.Kind(), err)
		}
	}
	wantError(t, new(gate.Delta).UnmarshalText([]byte("--1")), "negative")
}

func FuzzParseValue(f *testing.F) {
	for _, tt := range literals {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var v gate.Value
		if v.UnmarshalText([]byte(text)) != nil {
			return
		}
		if again, err := gate.ParseValue(string(must(v.MarshalText()))); err != nil || again != v {
			t.Errorf("%q printed as %s, which reads as %s, %v", text, v, again, err)
		}
	})
}

func FuzzCells(f *testing.F) {
	for _, seed := range []string{"P F@2=P~F 1850 U -", "007", "P  F", "P@256", "99999999999999999999", "#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var c gate.Cells
		if c.UnmarshalText([]byte(text)) == nil && string(must(c.AppendText(nil))) != text {
			t.Errorf("%q was read as %v", text, c)
		}
	})
}
