package web

import "testing"

func TestASentenceKeepsTheCaseOfAPath(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{
		"there is no run":          "There is no run.",
		"data/rude.yaml:3: no key": "data/rude.yaml:3: no key.",
		"max_cost_usd is reached.": "max_cost_usd is reached.",
	} {
		if got := sentence(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
