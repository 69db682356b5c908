package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// AnswerSetsFolder holds a folder of label sets for each dataset.
const AnswerSetsFolder = "data/label-sets"

// AnswerSet is a label set: right answers for a dataset from one source. Its
// answers are in a file beside it, and never change.
type AnswerSet struct {
	evidence.LabelSet
	Dataset string `json:"dataset"`
	// Origin is the file, the run or the rule that gave the answers.
	Origin  string `json:"origin"`
	Answers int    `json:"answers"`
	Created string `json:"created"`
	// Reference is nil unless the set was promoted.
	Reference *Reference `json:"reference,omitzero"`
}

// Reference records the promotion of a label set.
type Reference struct {
	Tier   Tier   `json:"tier"`
	Reason string `json:"reason"`
	Date   string `json:"date"`
}

// Tier says how far a reference is trusted.
type Tier string

// The tiers.
const (
	Gold   Tier = "gold"
	Silver Tier = "silver"
)

// File is where the set is described, relative to the project folder.
func (s *AnswerSet) File() string { return AnswerSetsFolder + "/" + s.Dataset + "/" + s.Name + ".yaml" }

func (s *AnswerSet) answersFile() string { return strings.TrimSuffix(s.File(), ".yaml") + ".jsonl" }

// AnswerSets lists a project's label sets, by dataset and name.
func AnswerSets(dir string) (sets []*AnswerSet, err error) {
	paths, err := fs.Glob(os.DirFS(dir), AnswerSetsFolder+"/*/*.yaml")
	for _, path := range paths {
		set := new(AnswerSet)
		doc, fault := yamlfile.Load(filepath.Join(dir, path), set)
		switch {
		case fault != nil:
		case set.File() != path:
			fault = doc.Locate(fmt.Errorf("its name and dataset say that this file is %s: move it back", set.File()))
		case set.Reference != nil && set.Reference.Tier != Gold && set.Reference.Tier != Silver:
			fault = doc.Locate(yamlfile.At(errors.New("write gold or silver"), "reference", "tier"))
		default:
			sets = append(sets, set)
		}
		err = errors.Join(err, fault)
	}
	return sets, err
}

// FindAnswerSet returns the one set with a name among those of some datasets,
// or of all if none is given. The name may be DATASET/NAME.
func FindAnswerSet(dir, name string, datasets ...string) (found *AnswerSet, _ error) {
	sets, err := AnswerSets(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, set := range sets {
		if len(datasets) > 0 && !slices.Contains(datasets, set.Dataset) {
			continue
		}
		names = append(names, set.Name)
		if name != set.Name && name != set.Dataset+"/"+set.Name {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("several datasets have that label set: write %s/%s or %s/%[2]s", found.Dataset, name, set.Dataset)
		}
		found = set
	}
	if found == nil {
		return nil, notice.Errorf(notice.NotFound, "there is no label set %q%s", name, yamlfile.Choices(name, names)).
			Advise("%s makes one", notice.LabelSetsAdd)
	}
	return found, nil
}
