package call

import (
	"regexp"
	"time"
)

var statedTimeout = regexp.MustCompile(`no (?:answer|full reply) within the timeout of ([0-9.hmsnµ]+)`)

// TimeoutIn returns the timeout that a message says was reached. Stored traces
// hold such messages, so every kind of call words them alike and for good.
func TimeoutIn(message string) (timeout time.Duration, stated bool) {
	match := statedTimeout.FindStringSubmatch(message)
	if match == nil {
		return 0, false
	}
	timeout, err := time.ParseDuration(match[1])
	return timeout, err == nil
}
