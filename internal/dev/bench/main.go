// Command bench times the assay command, its pages and its library on generated
// data, and prints Markdown tables with each target and whether it is met.
//
//	go run ./internal/dev/bench [-sizes 100,10000] [-suites commands,targets] [-only REGEXP] [-peers]
//
// docs/benchmarks.md gives the method and the current figures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// bench is one run of the benchmarks.
type bench struct {
	// bin holds the programs under test, and work the projects.
	bin, work string
	sizes     []int
	only      *regexp.Regexp
	peers     bool
	// nodeModules is the folder in which the Node application finds its SDK.
	nodeModules string
	// mtrag is the file of real answers for the bill, if one is given.
	mtrag string
	// shrink divides the sizes that the targets are stated for.
	shrink   int
	out, log io.Writer
	faults   []error
}

var suites = map[string]func(*bench){"calls": (*bench).calls, "targets": (*bench).targets, "commands": (*bench).commands, "bill": (*bench).bill, "apps": (*bench).apps}

func run(args []string, out, log io.Writer) (err error) {
	b := &bench{out: out, log: log}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(log)
	sizes := flags.String("sizes", "100,10000,100000,1000000", "the numbers of traces at which to time every command and page")
	chosen := flags.String("suites", "calls,bill,targets,commands", "the suites to run; apps, which needs the openai SDK, runs only if it is named")
	only := flags.String("only", "", "only the rows whose name matches this `regexp`, and what they need")
	flags.BoolVar(&b.peers, "peers", false, "also time promptfoo and inspect, from PATH, with only loopback reachable (Linux)")
	flags.StringVar(&b.mtrag, "mtrag", "", "bill the answers in this `file` of MTRAG's, in place of generated ones")
	flags.Func("node-modules", "a node_modules `folder` that has openai, for the suite apps", func(folder string) (err error) {
		b.nodeModules, err = filepath.Abs(folder)
		return err
	})
	flags.IntVar(&b.shrink, "shrink", 1, "divide the sizes of calls, bill and targets by this, for a quick trial")
	flags.StringVar(&b.work, "keep", "", "make the projects in this new `folder`, and leave them there")
	flags.StringVar(&b.bin, "bin", "", "a `folder` with assay, bare and library already built")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if b.only, err = regexp.Compile(*only); err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	for word := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(word)
		if err != nil || size < 100 {
			return fmt.Errorf("-sizes: %q is not a number from 100 up", word)
		}
		b.sizes = append(b.sizes, size)
	}
	slices.Sort(b.sizes)
	names := strings.Split(*chosen, ",")
	if b.shrink < 1 || slices.ContainsFunc(names, func(name string) bool { return suites[name] == nil }) {
		return errors.New("-suites takes calls, apps, bill, targets and commands, and -shrink a number from 1 up")
	}

	scratch, err := os.MkdirTemp("", "assay-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if b.work == "" {
		b.work = scratch
	}
	if b.bin == "" {
		if b.bin, err = build(scratch, log); err != nil {
			return err
		}
	}
	if b.peers {
		if done, err := isolate(append([]string{"-bin", b.bin}, args...), out, log); done || err != nil {
			return err
		}
	}

	began, load := time.Now(), loadAverage()
	for _, name := range names {
		suites[name](b)
	}
	fmt.Fprintf(out, "%s, %s/%s, %d cores of %s. Load average %s before and %s after; the run took %s.\n", runtime.Version(),
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor(), load, loadAverage(), time.Since(began).Round(time.Second))
	return errors.Join(b.faults...)
}

func build(scratch string, log io.Writer) (bin string, err error) {
	const module = "github.com/assay-eval/assay"
	bin = filepath.Join(scratch, "bin") + string(filepath.Separator)
	cmd := exec.Command("go", "build", "-o", bin, module+"/cmd/assay", module+"/internal/dev/bench/bare", module+"/internal/dev/bench/library")
	cmd.Stderr = log
	return bin, cmd.Run()
}

// failed notes a fault, if there is one, so that the other rows still run.
func (b *bench) failed(what string, err error) bool {
	if err != nil {
		fmt.Fprintf(b.log, "%s: FAILED\n", what)
		b.faults = append(b.faults, fmt.Errorf("%s: %w", what, err))
	}
	return err != nil
}

// scaled returns the size to use for a target stated at n.
func (b *bench) scaled(n int) int { return max(n/b.shrink, min(n, 40)) }

func loadAverage() string { return firstMatch("/proc/loadavg", `^(\S+)`) }

func processor() string { return firstMatch("/proc/cpuinfo", `model name\s*: (.*)`) }

func firstMatch(path, pattern string) string {
	content, _ := os.ReadFile(path) // only Linux has these files
	if match := regexp.MustCompile(pattern).FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return "unknown"
}
