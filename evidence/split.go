package evidence

import (
	"fmt"
	"strings"
)

// Split says what a case may be used for. Whatever tunes a judge or looks for
// failures uses Train or Dev only.
type Split string

// The splits, which hold about 20%, 40% and 40% of the clusters.
const (
	Train Split = "train"
	Dev   Split = "dev"
	Test  Split = "test"
)

// SplitOf assigns a split by the group's ID, or by the case's if group is zero.
// The hash's tag is the salt, which keeps splits independent of sampling order.
func SplitOf(group, of ID) Split {
	cluster := group
	if cluster.IsZero() {
		cluster = of
	}
	switch percentile := HashOrdered("split", cluster).Key() % 100; {
	case percentile < 20:
		return Train
	case percentile < 60:
		return Dev
	default:
		return Test
	}
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Split) UnmarshalText(text []byte) error {
	switch split := Split(strings.ToLower(string(text))); split {
	case "", Train, Dev, Test:
		*s = split
		return nil
	default:
		return fmt.Errorf("%q is not a split: use train, dev or test", text)
	}
}
