package cli_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/summary"
)

// The projects in testdata/released were used by the first version: see the script there.

func TestAReleasedProjectOpensWhole(t *testing.T) {
	t.Parallel()
	checkReleasedProject(releasedProject(t, "sqlite"))
}

func TestAReleasedProjectOpensWholeOnPostgres(t *testing.T) {
	t.Parallel()
	url, project := testenv.Postgres(t)
	c := releasedProject(t, "postgres")
	conn := testenv.Must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	_, err := conn.Exec(t.Context(), strings.ReplaceAll(c.read("store.sql"), "assay_released", "assay_"+project))
	c.must(err)
	c.env = []string{"ASSAY_DATABASE_URL=" + url, "ASSAY_PROJECT=" + project}
	checkReleasedProject(c)
}

func TestReleasedFilesServeAFreshCheckout(t *testing.T) {
	t.Parallel()
	c := releasedProject(t, "sqlite")
	c.must(os.RemoveAll(filepath.Join(c.dir, ".assay")))
	c.edit("assay.yaml", ", round: r1", "") // it is closed
	var then, now summary.Report
	c.must(json.Unmarshal([]byte(c.read("printed/5")), &then))
	c.decode(0, "assay eval --arm v2", &now)
	want, got := then.Runs[1].Criteria[0].Corrected, now.Runs[0].Criteria[0].Corrected
	if got == nil || got.String() != want.String() {
		t.Errorf("the saved labels give %v, and gave %v", got, want)
	}
	c.says(0, "assay compare baseline v2", "120")
	c.says(0, "assay gate support --arm v2", "ACCEPT")
}

func checkReleasedProject(c checkout) {
	reads := testenv.Must(os.ReadFile("testdata/released/reads.txt"))
	for i, line := range strings.Split(strings.TrimSpace(string(reads)), "\n") {
		then, now := documents(c, c.read(fmt.Sprint("printed/", i+1))), documents(c, c.run(0, "assay "+line))
		if len(then) == 0 {
			c.Fatalf("%s printed nothing", line)
		}
		allowForChangelog(c, line, then, now)
		lost := lostFrom(then, now, "$")
		for _, difference := range lost[:min(len(lost), 5)] {
			c.Errorf("%s: %s", line, difference)
		}
	}
	c.run(0, "assay check")
	c.run(0, "assay verify report.json --key release.pub")

	c.edit("assay.yaml", ", round: r1", "") // it is closed
	var report summary.Report
	c.decode(0, "assay eval --arm v1 --arm v2", &report)
	for _, run := range report.Runs {
		if run.SpentUSD != 0 || run.Criteria[0].Corrected == nil {
			c.Errorf("%s spent %v, and has the rate %+v", run.Arm, run.SpentUSD, run.Criteria[0].Rate)
		}
	}
	c.says(0, "assay gate support --arm v2", "ACCEPT")
	c.run(0, "assay labels save")
	c.run(0, "assay check")
}

// allowForChangelog edits what a command printed then and now, where the changelog says that they differ.
func allowForChangelog(c checkout, line string, then, now []any) {
	switch line {
	case "export --what labels": // drawn labels were called handpicked
		for _, row := range then {
			row.(map[string]any)["sampling"] = "stratified"
		}
	case "failures incidents --json": // labels with notes now follow the reviews
		const reviewed, labelled = 2, 15
		list := now[0].(map[string]any)
		if list["matching"] != float64(reviewed+labelled) {
			c.Fatalf("%s finds %v", line, list["matching"])
		}
		incidents := list["incidents"].([]any)[:reviewed]
		for _, each := range incidents {
			incident := each.(map[string]any)
			incident["notes"] = slices.DeleteFunc(incident["notes"].([]any), func(note any) bool { return note.(map[string]any)["criterion"] != nil })
		}
		list["matching"], list["incidents"] = float64(reviewed), incidents
	}
}

// releasedProject unpacks a project, and takes the one step that keeps its judges.
func releasedProject(t *testing.T, name string) checkout {
	c := newCheckout(t, nil)
	file := testenv.Must(os.Open("testdata/released/" + name + ".tar.gz"))
	defer file.Close()
	archive := tar.NewReader(testenv.Must(gzip.NewReader(file)))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		c.must(err)
		if header.Typeflag == tar.TypeReg {
			c.write(header.Name, string(testenv.Must(io.ReadAll(archive))))
		}
	}
	c.write("assay.yaml", c.read("assay.yaml")+"run: {prompt_order: question_first}\n")
	return c
}

// documents decodes one JSON value, or one on each line.
func documents(c checkout, text string) []any {
	var all []any
	for decoder := jsontext.NewDecoder(strings.NewReader(text)); decoder.PeekKind() != 0; {
		var document any
		c.must(json.UnmarshalDecode(decoder, &document))
		all = append(all, document)
	}
	return all
}

// lostFrom lists the values in then that now lacks or has changed. New values are allowed.
func lostFrom(then, now any, path string) (lost []string) {
	switch then := then.(type) {
	case map[string]any:
		members, _ := now.(map[string]any)
		for name, value := range then {
			lost = append(lost, lostFrom(value, members[name], path+"."+name)...)
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(then) {
			return []string{fmt.Sprintf("%s had %d items, and has %d", path, len(then), len(items))}
		}
		for i, value := range then {
			lost = append(lost, lostFrom(value, items[i], fmt.Sprintf("%s[%d]", path, i))...)
		}
	default:
		if then != nil && then != now {
			return []string{fmt.Sprintf("%s was %v, and is %v", path, then, now)}
		}
	}
	return lost
}
