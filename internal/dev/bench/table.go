package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// A table is Markdown under a heading. Its first row is the header.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) print(w io.Writer, heading string) {
	if len(t) < 2 {
		return
	}
	fmt.Fprintf(w, "### %s\n\n", heading)
	for i, cells := range t {
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintln(w, strings.Repeat("|---", len(cells))+"|")
		}
	}
	fmt.Fprintln(w)
}

const usageHeader = "Wall s / CPU s / MiB"

func newTargets() table { return table{{"What", "Target", "Measured", "Met", usageHeader}} }

// atMost adds a row to a table of targets.
func (t *table) atMost(what string, measured, limit float64, unit string, u usage) {
	t.add(what, "≤ "+figure(limit)+" "+unit, figure(measured)+" "+unit, met(measured <= limit), u.String())
}

func (t *table) atLeast(what string, measured, limit float64, unit string, u usage) {
	t.add(what, "≥ "+figure(limit)+" "+unit, figure(measured)+" "+unit, met(measured >= limit), u.String())
}

func (t *table) within(what string, limit time.Duration, u usage) {
	t.atMost(what, u.wall.Seconds(), limit.Seconds(), "s", u)
}

func met(ok bool) string {
	if ok {
		return "yes"
	}
	return "**no**"
}

// figure rounds to three significant digits, or to a whole number.
func figure(x float64) string {
	if x >= 100 {
		return count(int(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func seconds(d time.Duration) string { return figure(d.Round(time.Millisecond).Seconds()) }

func millisecondsEach(d time.Duration, n int) float64 { return d.Seconds() * 1e3 / float64(n) }

func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
