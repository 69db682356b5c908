package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/results"
)

// Check is a capture against a [Sheet]. Every record is matching, differing or silent.
type Check struct {
	Capture string `json:"capture"`
	// Match is true if every record matches.
	Match     bool `json:"match"`
	Records   int  `json:"records"`
	Matching  int  `json:"matching"`
	Differing int  `json:"differing"`
	// Silent counts the records that contradict nothing, but do not say all that they must.
	Silent      int          `json:"silent"`
	Differences []Difference `json:"differences"`
	Silences    []Silence    `json:"silences"`
	// Checked names the keys that were compared, and Unchecked those that the run
	// says nothing of.
	Checked   []string  `json:"checked"`
	Unchecked []string  `json:"unchecked"`
	Accounts  []Account `json:"accounts"`
}

// Difference counts the records that ran one other value of a key.
type Difference struct {
	Key      string   `json:"key"`
	Ran      string   `json:"ran"`
	Measured []string `json:"measured"`
	Records  int      `json:"records"`
}

// Silence counts the records that do not say a key.
type Silence struct {
	Key     string `json:"key"`
	Records int    `json:"records"`
}

// facts holds, for each key, the values that a record may have.
type facts map[string][]string

func (f facts) add(key string, values ...string) {
	for _, value := range values {
		if value != "" && !slices.Contains(f[key], value) && len(f[key]) < maxAccounts {
			f[key] = append(f[key], value)
		}
	}
}

// allows takes the start of a hash for the whole.
func (f facts) allows(key, ran string) bool {
	const shortestHash = 7
	digits := func(hash string) string { return strings.TrimPrefix(strings.ToLower(hash), "sha256:") }
	return slices.ContainsFunc(f[key], func(measured string) bool {
		a, b := digits(measured), digits(ran)
		shared := min(len(a), len(b))
		return measured == ran || key == promptHashKey && shared >= shortestHash && a[:shared] == b[:shared]
	})
}

// Check adds to the sheet what some captures say production ran.
func (s *Sheet) Check(ctx context.Context, st *results.Store, captures ...*Capture) error {
	if len(captures) == 0 {
		return nil
	}
	var keys []string
	for _, c := range captures {
		keys = append(keys, c.keys()...)
	}
	slices.Sort(keys)
	known := s.facts()
	// A recorded run may have any column, and only the usual ones are on its sheet.
	keys = slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return slices.Contains(usualKeys, key) || len(s.Reported[key]) > 0 })
	if s.run.Row != 0 && s.run.Manifest.Recorded && len(keys) > 0 {
		reported, err := reportedBy(ctx, st, s.run, keys)
		if err != nil {
			return err
		}
		for _, key := range keys {
			known.add(key, reported[key]...)
		}
	}
	for _, c := range captures {
		s.Checks = append(s.Checks, known.check(c))
	}
	return nil
}

func (c *Capture) keys() (keys []string) {
	for _, account := range c.Accounts {
		keys = slices.AppendSeq(keys, maps.Keys(account.Ran))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s *Sheet) facts() facts {
	known := facts{}
	known.add(modelKey, slices.Concat([]string{s.Model, s.ModelRecord}, s.Aliases, s.Builds)...)
	if s.Deployment != nil {
		known.add(modelKey, s.Deployment.Tag)
		known.add("digest", s.Deployment.Digest)
	}
	for name, value := range s.Settings {
		known.add(name, value.String())
	}
	for key, values := range s.Reported {
		known.add(key, values...)
	}
	known.add(versionKey, s.Version)
	if s.Prompt != "" {
		known.add(promptHashKey, s.PromptHash.String())
		known.add(promptVersionKey, s.Version)
	}
	return known
}

// asked lists what each record must say: every key of the capture that the run
// knows, and the model and the prompt whenever it knows them.
func (f facts) asked(c *Capture) (checked, unchecked []string) {
	for _, key := range c.keys() {
		if len(f[key]) > 0 {
			checked = append(checked, key)
		} else {
			unchecked = append(unchecked, key)
		}
	}
	for _, ways := range [][]string{{modelKey}, promptKeys} {
		known := slices.IndexFunc(ways, func(key string) bool { return len(f[key]) > 0 })
		if known >= 0 && !slices.ContainsFunc(ways, func(key string) bool { return slices.Contains(checked, key) }) {
			checked = append(checked, ways[known])
		}
	}
	return checked, unchecked
}

func (f facts) check(c *Capture) *Check {
	check := &Check{Capture: c.Name, Records: c.Records, Accounts: c.Accounts}
	check.Checked, check.Unchecked = f.asked(c)
	for _, account := range c.Accounts {
		differs, silent := false, len(check.Checked) == 0
		for _, key := range check.Checked {
			switch ran := account.Ran[key]; {
			case ran == "":
				silent = true
				check.addSilence(key, account.Records)
			case !f.allows(key, ran):
				differs = true
				check.addDifference(Difference{key, ran, f[key], account.Records})
			}
		}
		switch {
		case differs:
			check.Differing += account.Records
		case silent:
			check.Silent += account.Records
		default:
			check.Matching += account.Records
		}
	}
	check.Match = check.Matching == check.Records
	return check
}

func (c *Check) addSilence(key string, records int) {
	if i := slices.IndexFunc(c.Silences, func(s Silence) bool { return s.Key == key }); i >= 0 {
		c.Silences[i].Records += records
		return
	}
	c.Silences = append(c.Silences, Silence{key, records})
}

func (c *Check) addDifference(d Difference) {
	if i := slices.IndexFunc(c.Differences, func(known Difference) bool { return known.Key == d.Key && known.Ran == d.Ran }); i >= 0 {
		c.Differences[i].Records += d.Records
		return
	}
	c.Differences = append(c.Differences, d)
}
