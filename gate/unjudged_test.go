package gate_test

import "testing"

func TestAnApplicationFailureIsNoPassAndNoViolation(t *testing.T) {
	for _, tt := range []struct {
		requirement req
		rows, want  string
	}{
		{need("x.fail_count", equal("0")), "P X", "0 on 2 application_failed"},
		{need("x.fail_count", equal("0"), maxUnknown("100%")), "P X", "0 on 2 application_failed"},
		{need("x.fail_count", equal("0")), "F X", "1 on 2 value_misses"},
		{need("x.fail_count", atMost("1")), "P X", "0 on 2"},
		{need("x.fail_count", atMost("1")), "F X", "1 on 2 application_failed"},
		{need("x.fail_count", equal("0"), byLanguage), "P/lang=en X/lang=fr", "0 on 1 lang=fr application_failed"},
		{need("x.pass_rate", equal("100%")), "P X", "50% on 2 value_misses"},
		{need("x.all_pass", equal("true")), "P X", "false on 2 value_misses"},
	} {
		if got := summary(tt.requirement, tableOf(check, tt.rows), nil); got != tt.want {
			t.Errorf("%s of %s: got %q, want %q", tt.requirement.Metric, tt.rows, got, tt.want)
		}
	}
}

func TestABaselinesCrashExcusesNoViolation(t *testing.T) {
	baseline := tableOf(check, "P X")
	r := need("x.fail_count", noWorse(baseline.digest(), "0"), useValue)
	for rows, want := range map[string]string{"P X": "", "P P": "", "P F": "value_misses", "X X": "application_failed"} {
		bundle := must(build(contractOf(r), tableOf(check, rows), []draft{baseline}, nil))
		if got := bundle.Report.Results[0].Reason; string(got) != want {
			t.Errorf("%s: got %q, want %q", rows, got, want)
		}
	}
}
