package deploy

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// CapturesFolder holds a project's captures.
const CapturesFolder = "data/captures"

// The keys of an [Account] that assay knows. A capture may have others.
const (
	modelKey         = "model"
	promptNameKey    = "prompt_name"
	promptVersionKey = "prompt_version"
	promptHashKey    = "prompt_hash"
	versionKey       = "version"
)

var (
	promptKeys = []string{promptHashKey, promptVersionKey, promptNameKey}
	usualKeys  = append([]string{modelKey, versionKey}, promptKeys...)
)

// Capture is what an export of production records says was run. It keeps counts,
// and none of the records' text.
type Capture struct {
	Name string `json:"name"`
	// Origin is the file that was read.
	Origin   string    `json:"origin"`
	Captured string    `json:"captured"`
	Records  int       `json:"records"`
	Accounts []Account `json:"accounts"`
}

// Account counts the records that say the same of what made them.
type Account struct {
	Ran     map[string]string `json:"ran"`
	Records int               `json:"records"`
}

// Export is a file of production records, and how to read it.
type Export struct {
	Name string
	// Source's path is relative to the working folder.
	Source ingest.Source
	// Ran says where a record has each key, beside the usual columns.
	Ran map[string]ingest.Column
	// Function, if set, takes a record and returns what it ran, as an object or null.
	Function subprocess.Spec
}

// maxAccounts is passed only by a key that is really an ID or a text.
const maxAccounts = 1000

// AddCapture reads an export and saves what it says, in place of a capture of that name.
func AddCapture(ctx context.Context, p *project.Project, from Export) (*Capture, error) {
	if !disk.IsPlainName(from.Name) {
		return nil, notice.Errorf(notice.InvalidRequest, "%q cannot name a capture: use letters, digits, _ and -", from.Name)
	}
	c, err := readCapture(ctx, p, from)
	if err != nil {
		return nil, err
	}
	content, err := yamlfile.Marshal(c)
	if err != nil {
		return nil, err
	}
	return c, disk.WriteFile(p.Path(CapturesFolder+"/"+c.Name+".yaml"), content)
}

func readCapture(ctx context.Context, p *project.Project, from Export) (_ *Capture, err error) {
	if from.Source.Format, err = from.Source.Recognise("."); err != nil {
		return nil, err
	}
	keys := slices.AppendSeq(slices.Clone(usualKeys), maps.Keys(from.Ran))
	records := ingest.Records(".", from.Source, from.Ran)
	if from.Function.IsSet() {
		pool, err := subprocess.NewPool(from.Function, subprocess.Function, p.Dir, 1)
		if err != nil {
			return nil, err
		}
		defer pool.Close()
		keys, records = nil, through(ctx, pool, records)
	}
	c := &Capture{Name: from.Name, Origin: filepath.Base(from.Source.Path), Captured: time.Now().UTC().Format(time.DateOnly)}
	places := map[string]int{}
	for record, err := range records {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		ran := map[string]string{}
		for key, value := range record {
			if text := secret.Scrub(strings.TrimSpace(value.String())); text != "" && (keys == nil || slices.Contains(keys, key)) {
				ran[key] = text
			}
		}
		key := string(evidence.Canonical(ran))
		if _, seen := places[key]; !seen {
			places[key], c.Accounts = len(c.Accounts), append(c.Accounts, Account{Ran: ran})
		}
		if len(c.Accounts) > maxAccounts {
			return nil, notice.Errorf(notice.Refused, "the records give more than the limit of %d different accounts of what ran: leave out any key that is an ID or a text", maxAccounts)
		}
		c.Records++
		c.Accounts[places[key]].Records++
	}
	slices.SortStableFunc(c.Accounts, func(a, b Account) int { return b.Records - a.Records })
	return c, nil
}

type record = map[string]evidence.Value

// through replaces each record with what a function returns for it.
func through(ctx context.Context, pool *subprocess.Pool, records iter.Seq2[record, error]) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for given, err := range records {
			var (
				result evidence.Value
				ran    record
			)
			if err == nil {
				result, err = pool.Call(ctx, given)
			}
			if err == nil && json.Unmarshal(result.JSON(), &ran) != nil {
				err = notice.Errorf(notice.InvalidFile, `the function must return an object, such as {"model": "m"}, or nothing for a record that does not say`)
			}
			if !yield(ran, err) {
				return
			}
		}
	}
}

// Captures lists the saved captures.
func Captures(p *project.Project) (captures []*Capture, err error) {
	paths, err := yamlfile.List(p.Path(CapturesFolder))
	for _, path := range paths {
		c := new(Capture)
		doc, fault := yamlfile.Load(path, c)
		counted := 0
		for _, account := range c.Accounts {
			counted += account.Records
		}
		c.Name = disk.Stem(path)
		if fault == nil && (counted != c.Records || counted == 0) {
			miscounted := notice.Errorf(notice.InvalidFile, "the accounts do not add up to this").Advise("make the capture again with %s", notice.CapturesAdd)
			fault = doc.Locate(yamlfile.At(miscounted, "records"))
		}
		err = errors.Join(err, fault)
		if fault == nil {
			captures = append(captures, c)
		}
	}
	return captures, err
}

// FindCapture returns a saved capture, or else reads the usual columns of the
// recorded arm or the file with that name.
func FindCapture(ctx context.Context, p *project.Project, name string) (*Capture, error) {
	captures, err := Captures(p)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range captures {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	source := ingest.Source{Path: name}
	if arm, _ := p.Arms.Get(name); arm.Recorded != nil {
		source = arm.Recorded.Source
		source.Path = p.Path(source.Path)
	} else if _, err := os.Stat(name); err != nil {
		return nil, notice.Errorf(notice.NotFound, "there is no capture, imported arm or file %q%s", name, yamlfile.Choices(name, names)).
			Advise("%s makes a capture", notice.CapturesAdd)
	}
	return readCapture(ctx, p, Export{Name: name, Source: source})
}
