package web_test

import (
	"fmt"
	"html"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

var (
	mainPart    = regexp.MustCompile(`(?s)<main.*</main>`)
	localAnchor = regexp.MustCompile(`(?s)<a\b[^>]* href="(/[^"#]*)[^>]*>(.*?)</a>`)
	ownCommand  = regexp.MustCompile(`(?s)<header class="heading">.*?(?:<code>assay ([^<]*)</code></button>\s*)?</header>`)
	leadSource  = regexp.MustCompile(`lead-source">.*?<code>assay ([^<]*)</code>`)
	tableRow    = regexp.MustCompile(`(?s)<tr>\s*(?:<td class="num rank">[^<]*</td>)?<th scope="row">(?:<[^>]*>)*([^<]+)(.*?)</tr>`)
	countedCell = regexp.MustCompile(`(?s)<td class="num[^>]*>(.*?)</td>`)
	tile        = regexp.MustCompile(`(?s)<dt>([^<]*)</dt><dd>(.*?)</dd>`)
	listShare   = regexp.MustCompile(`<span class="share">([\d,]+) (?:of [\d,]+|planned) `)
	listedCase  = regexp.MustCompile(`(?s)<a class="open clamp".*?<p class="aside">(?:<code>([^<]*)</code>)?`)
	aside       = regexp.MustCompile(`(?s)<(p|span) class="aside.*`)
	anyTag      = regexp.MustCompile(`<[^>]*>`)
	onlyCounts  = regexp.MustCompile(`^[\d,]+(?: (?:/|of) [\d,]+)?$`)
	leadsCount  = regexp.MustCompile(`^([\d,]+)(?: |$)`)
	wholeNumber = regexp.MustCompile(`\d[\d,.]*\d|\d`)
	placeOrName = regexp.MustCompile(`/(cases|traces)/.*`)
)

func plainText(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(markup, ""))), " ")
}

// countsIn returns the whole numbers in a text.
func countsIn(text string) (counts []int) {
	for _, digits := range wholeNumber.FindAllString(text, -1) {
		if n, err := strconv.Atoi(strings.ReplaceAll(digits, ",", "")); err == nil {
			counts = append(counts, n)
		}
	}
	return counts
}

// crawler follows a site's links. It holds each page to the command that the page names,
// and each link that gives a count to the list that it leads to.
type crawler struct {
	*site
	queue []string
	// pages has all that were read, and kinds how many of each kind were queued.
	pages  map[string]string
	queued map[string]bool
	kinds  map[string]int
	// checked counts the checks of each sort, so that a change of markup cannot end them unseen.
	checked map[string]int
}

// crawl fails unless it made at least one check of each sort.
func crawl(s *site) {
	s.tb.Helper()
	c := &crawler{site: s, pages: map[string]string{}, queued: map[string]bool{}, kinds: map[string]int{}, checked: map[string]int{}}
	c.enqueue("/")
	c.enqueue("/compare?split=dev") // only a menu leads there
	for i := 0; i < len(c.queue); i++ {
		path := c.queue[i]
		page := c.read(path)
		c.holdToCommand(path, mainPart.FindString(page))
		for _, a := range localAnchor.FindAllStringSubmatch(page, -1) {
			target := html.UnescapeString(a[1])
			c.holdToCount(path, target, plainText(a[2]))
			c.holdToScope(path, target)
			c.enqueue(target)
		}
	}
	s.tb.Logf("%d pages, and these checks: %v", len(c.pages), c.checked)
	for _, sort := range []string{"lead", "cell", "tile", "list", "link", "scope"} {
		if c.checked[sort] == 0 {
			s.tb.Errorf("no %s was checked", sort)
		}
	}
}

func (c *crawler) read(path string) string {
	if _, known := c.pages[path]; !known {
		c.pages[path] = c.get(path)
	}
	return c.pages[path]
}

// enqueue takes a page unless enough of its kind were taken. Filters combine without end,
// so a kind is a path with the names of its parameters, and only pages with one filter are
// taken. With $ASSAY_CRAWL_DEEP set, many more are taken.
func (c *crawler) enqueue(target string) {
	most, deepest := 1, 1
	if os.Getenv("ASSAY_CRAWL_DEEP") != "" {
		most, deepest = 6, 6
	}
	address := testenv.Must(url.Parse(target))
	values := address.Query()
	path := address.Path
	if strings.HasPrefix(path, "/runs/") && strings.Count(path, "/") > 2 { // one run's lists are like another's
		path = placeOrName.ReplaceAllString(path[strings.Index(path[len("/runs/"):], "/")+len("/runs/"):], "/$1/")
	}
	filters := len(values)
	if values.Has("with") {
		filters--
	}
	kind := fmt.Sprint(path, slices.Sorted(maps.Keys(values)), values["state"])
	if c.queued[target] || c.kinds[kind] >= most || filters > deepest {
		return
	}
	c.queued[target], c.queue = true, append(c.queue, target)
	c.kinds[kind]++
}

// holdToCount follows a link to a list of cases whose text starts with a number.
func (c *crawler) holdToCount(from, target, text string) {
	said := leadsCount.FindStringSubmatch(text)
	if path, _, _ := strings.Cut(target, "?"); said == nil || !strings.HasSuffix(path, "/cases") {
		return
	}
	_, known := c.pages[target]
	page := mainPart.FindString(c.read(target))
	if !known && c.checked["link"]%4 == 0 {
		c.holdToCommand(target, page)
	}
	c.checked["link"]++
	if share := listShare.FindStringSubmatch(page); share == nil || share[1] != said[1] {
		c.tb.Errorf("%s: the link %q leads to %s, which has %q", from, text, target, share)
	}
}

// holdToScope wants a link to another page of a run to keep the split and the tags.
func (c *crawler) holdToScope(from, target string) {
	here, there := testenv.Must(url.Parse(from)), testenv.Must(url.Parse(target))
	if here.Path == there.Path || !strings.HasPrefix(there.Path, "/runs/") {
		return
	}
	for _, name := range []string{"split", "tag"} {
		for _, value := range here.Query()[name] {
			c.checked["scope"]++
			if !slices.Contains(there.Query()[name], value) {
				c.tb.Errorf("%s links to %s, without its %s", from, target, name)
			}
		}
	}
}

func (c *crawler) holdToCommand(path, page string) {
	named := ownCommand.FindStringSubmatch(page)
	if named == nil || named[1] == "" || strings.Contains(named[1], "FILE") {
		return
	}
	if strings.HasPrefix(path, "/label") || strings.HasPrefix(path, "/review") {
		return // their commands hand out work, and would change what is counted
	}
	args := testenv.Must(shell.Fields(html.UnescapeString(named[1]), nil))
	if listShare.MatchString(page) {
		c.holdList(path, page, args)
		return
	}
	// A command on a partial run prints its figures and exits 2.
	_, text, complaint := runAssay(c.dir, args...)
	if text == "" {
		if !strings.Contains(page, `<div class="empty">`) {
			c.tb.Errorf("%s has an answer, but assay %s has none: %s", path, named[1], complaint)
		}
		return
	}
	// An arm's page leads with its promotion, and names the command of its deploy sheet.
	if lead := leadOfPage.FindStringSubmatch(page); lead != nil && args[0] != "deploy-sheet" {
		c.checked["lead"]++
		command, said := named[1], text
		if source := leadSource.FindStringSubmatch(page); source != nil { // the lead names a command of its own
			command, said = source[1], c.assay(strings.Fields(source[1])...)
		}
		if !strings.Contains(strings.Join(strings.Fields(said), " "), plainText(lead[1])) {
			c.tb.Errorf("%s leads with %q, which assay %s does not say:\n%s", path, lead[1], command, said)
		}
	}
	if countedCell.MatchString(page) {
		_, encoded, _ := runAssay(c.dir, append(args, "--json")...)
		c.holdCounts(path, page, printed{text, decode[any](c.tb, encoded)})
	}
}

// holdCounts wants each count in a table among those that the command gives under the row's name.
func (c *crawler) holdCounts(path, page string, command printed) {
	hold := func(sort, name, markup string, given []int) {
		shown := plainText(aside.ReplaceAllString(markup, ""))
		if !onlyCounts.MatchString(shown) {
			return
		}
		c.checked[sort]++
		for _, n := range countsIn(shown) {
			if n > 0 && !slices.Contains(given, n) { // JSON may leave out a zero
				c.tb.Errorf("%s shows %s for %s, and its command has only %v", path, shown, name, given)
			}
		}
	}
	for _, row := range tableRow.FindAllStringSubmatch(page, -1) {
		name := plainText(row[1])
		for _, cell := range countedCell.FindAllStringSubmatch(row[2], -1) {
			hold("cell", name, cell[1], command.countsUnder(name))
		}
	}
	for _, pair := range tile.FindAllStringSubmatch(page, -1) {
		hold("tile", pair[1], pair[2], countsOf(command.data))
	}
}

// holdList wants the same counts, and the same cases in the same order.
func (c *crawler) holdList(path, page string, args []string) {
	const onPage = 40
	number, _ := strconv.Atoi(testenv.Must(url.Parse(path)).Query().Get("page")) // 0 if there is none
	offset := max(number-1, 0) * onPage
	list := decode[struct {
		Rows, Matching int
		Cases          []struct{ Name string }
	}](c.tb, c.assay(append(args, "--json", "--limit", strconv.Itoa(onPage), "--offset", strconv.Itoa(offset))...))
	c.checked["list"]++
	if share := listShare.FindString(page); !slices.Equal(slices.Compact(countsIn(share)), slices.Compact([]int{list.Matching, list.Rows})) {
		c.tb.Errorf("%s has %s, and assay %v has %d of %d", path, plainText(share), args, list.Matching, list.Rows)
	}
	var shown, want []string
	for _, row := range listedCase.FindAllStringSubmatch(page, -1) {
		shown = append(shown, plainText(row[1]))
	}
	for _, listed := range list.Cases {
		want = append(want, listed.Name)
	}
	if !slices.Equal(shown, want) || len(shown) != min(list.Matching-offset, onPage) {
		c.tb.Errorf("%s lists %q of %d, and assay %v lists %q", path, shown, list.Matching, args, want)
	}
}

// printed is what a command gives as text and as JSON.
type printed struct {
	text string
	data any
}

// countsUnder returns the counts on the lines, and within the objects, that hold a name.
func (p printed) countsUnder(name string) (counts []int) {
	spellings := []any{name, strings.ReplaceAll(name, " ", "_")}
	for line := range strings.Lines(p.text) {
		if strings.Contains(line, name) {
			counts = append(counts, countsIn(line)...)
		}
	}
	walk(p.data, func(value any) {
		object, _ := value.(map[string]any)
		for _, member := range object {
			if text, ok := member.(string); ok && slices.Contains(spellings, any(text)) {
				counts = append(counts, countsOf(object)...)
			}
		}
	})
	return counts
}

func countsOf(data any) (counts []int) {
	walk(data, func(value any) {
		if x, ok := value.(float64); ok && x == float64(int(x)) {
			counts = append(counts, int(x))
		}
	})
	return counts
}

func walk(value any, visit func(any)) {
	visit(value)
	switch members := value.(type) {
	case []any:
		for _, member := range members {
			walk(member, visit)
		}
	case map[string]any:
		for _, member := range members {
			walk(member, visit)
		}
	}
}

func TestCrawlOfDemo(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	crawl(started(t, "demo"))
}

// gatedWallet has the wallet's good and bad arms, each with a decision.
func gatedWallet(t *testing.T) *site {
	t.Helper()
	testenv.Program(t, "python3")
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "wallet"))))
	s := serve(t, dir, web.Options{Actor: "ada"})
	s.assay("eval", "--arm", "good", "--arm", "bad")
	s.assay("gate", "wallet", "--arm", "good")
	s.assay("gate", "wallet", "--arm", "bad")
	return s
}

func TestCrawlOfWallet(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := gatedWallet(t)
	crawl(s)
	t.Run("gate", func(t *testing.T) { showsEveryFailingSlice(t, s) })
}

// The partial run has repeats, a case that is listed twice, a criterion that applies to only
// some cases, and refusals, any of which can part a count from its list.
func TestCrawlOfPartialRun(t *testing.T) {
	t.Parallel()
	var cases strings.Builder
	for i := range 61 {
		fmt.Fprintf(&cases, `{"id": "c%d", "input": "Question %d.", "tags": ["%s"]}`+"\n", i, i%60, []string{"odd", "even", "rare"}[i%7%3])
	}
	s := newSite(t, map[string]string{"cases.jsonl": cases.String(), "assay.yaml": `
run: {retries: 0, repeats: 2}
datasets: {cases: {path: cases.jsonl}}
models:
  steady: {provider: fake, script: [{contains: "3.", reply: wrong}, {contains: "8.", refusal: No.}, {reply: right}]}
  shaky: {provider: fake, script: [{contains: "Question 4", status: 503}, {contains: "5.", reply: wrong}, {reply: right}]}
arms:
  whole: {model: steady, prompt: "{{input}}"}
  partial: {model: shaky, prompt: "{{input}}"}
criteria:
  correct: {judge: {equals: right}}
  brief: {when: '"rare" in tags', judge: {contains: i}}
`})
	if code, _, stderr := runAssay(s.dir, "eval"); code != 2 {
		t.Fatalf("eval exits %d: %s", code, stderr)
	}
	crawl(s)
	listed := plainText(s.get("/runs/partial/cases"))
	holds(t, listed, "122 planned traces", "22 not run")
	lacks(t, listed, "122 of 122")
	holds(t, plainText(s.get("/")), "partial is not ranked until its run is finished")
	holds(t, plainText(s.get("/runs/partial")), "of the cases finished so far")
	holds(t, plainText(s.get("/runs/partial/cases?with=whole&state=different")), "15 of 60 cases")
}

func TestCrawlOfLongCases(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	var cases, old, mended strings.Builder
	filler := strings.Repeat("The parcel left the depot and is on its way. ", 20)
	for i := range 2000 {
		fmt.Fprintf(&cases, `{"id": "long-%d", "input": "Where is %[1]d? %s", "tags": ["region=%d"]}`+"\n", i, filler, i%3)
		const row = `{"id": "long-%d", "output": "%s%s", "latency_ms": %d}` + "\n"
		fmt.Fprintf(&old, row, i, filler, map[bool]string{true: "fine", false: "late"}[i%5 > 0], 400+i%2100)
		fmt.Fprintf(&mended, row, i, filler, map[bool]string{true: "fine", false: "late"}[i%23 > 0], 300+i%1900)
	}
	s := newSite(t, map[string]string{
		"cases.jsonl": cases.String(), "old.jsonl": old.String(), "new.jsonl": mended.String(),
		"data/contracts/ship.yaml": strings.Replace(shopContract, "at_least: 75%", "at_least: 90%, worst_slice: region", 1), "assay.yaml": `
datasets: {orders: {path: cases.jsonl}}
arms: {old: {recorded: {path: old.jsonl}}, new: {recorded: {path: new.jsonl}}}
criteria: {correct: {judge: {contains: fine}}}
`})
	s.assay("eval")
	s.assay("gate", "ship", "--arm", "old")
	crawl(s)
}
