package web_test

import (
	"html"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

var (
	pageLead    = regexp.MustCompile(`<p class="lead[^"]*">([^<]*)</p>`)
	pageCommand = regexp.MustCompile(`<code>assay ((?:compare|leaderboard) [^<]*)</code></button>`)
	localHref   = regexp.MustCompile(` href="(/(?:runs|compare|label)[^"]*)"`)
)

// agrees checks that a page leads with the answer of a command and of the command that
// it offers itself, and that its links work.
func (s *site) agrees(path, command string) {
	s.tb.Helper()
	page := s.get(path)
	lead, offered := pageLead.FindStringSubmatch(page), pageCommand.FindStringSubmatch(page)
	if lead == nil || offered == nil {
		s.tb.Fatalf("%s has no answer or no command:\n%s", path, page)
	}
	holds(s.tb, strings.Join(strings.Fields(s.assay(strings.Fields(command)...)), " "), html.UnescapeString(lead[1]))
	s.assay(strings.Fields(offered[1])...)
	for _, href := range localHref.FindAllStringSubmatch(page, -1) {
		s.get(html.UnescapeString(href[1]))
	}
}

func TestComparingPagesTakeEveryNameOfARun(t *testing.T) {
	s := newShop(t, 90)
	run := decode[struct{ Run string }](t, s.assay("run-promote", "zebra-old", "--reason", "it is in use", "--json")).Run
	s.agrees("/compare?a="+run+"&b=zebra-new", "compare zebra-old zebra-new")

	files := shopFiles(90)
	const file = "data/baselines/001-zebra-old.yaml"
	files[file] = string(testenv.Must(fs.ReadFile(os.DirFS(s.dir), file)))
	fresh := serve(t, testenv.WriteFiles(t, filepath.Join(t.TempDir(), "checkout"), files), web.Options{Actor: "ada"})
	fresh.assay("eval", "--arm", "zebra-new")

	for _, each := range []*site{s, fresh} {
		for _, name := range []string{"baseline", "baseline:001-zebra-old"} {
			each.agrees("/compare?a="+name+"&b=zebra-new", "compare "+name+" zebra-new")
			each.agrees("/leaderboard?arm="+name+"&arm=zebra-new", "leaderboard "+name+" zebra-new")
		}
		each.agrees("/compare?a=baseline&b=zebra-new&split=Dev&tag=north&evaluation=orders", "compare baseline zebra-new --split dev --tag north")
		each.agrees("/leaderboard?arm=baseline&arm=zebra-new&split=TEST&tag=west", "leaderboard baseline zebra-new --split test --tag west")
		holds(t, each.get("/compare?a=baseline&b=baseline"), "two different runs")
	}
	holds(t, s.get("/compare?tag=north&tag=south"), "no case in common")
	for path, want := range map[string]int{
		"/compare?a=baseline:none": http.StatusNotFound, "/leaderboard?evaluation=none": http.StatusNotFound,
		"/compare?split=all": http.StatusUnprocessableEntity, "/leaderboard?split=all": http.StatusUnprocessableEntity,
	} {
		if got, _, _ := s.send(path, nil); got != want {
			t.Errorf("%s has status %d, want %d", path, got, want)
		}
	}
}

func TestComparingPagesTakeAGoalAndARound(t *testing.T) {
	s := newHelpdesk(t)
	s.agrees("/leaderboard?goal=support", "leaderboard --goal support")
	s.agrees("/leaderboard?round=r2", "leaderboard --round r2")
	s.agrees("/compare?round=r2&measure=correct", "pair-test --round r2")
}
