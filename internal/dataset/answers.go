package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/disk"
	"github.com/assay-eval/assay/internal/yamlfile"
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

// Answers maps a case to its right answer.
type Answers map[evidence.ID]evidence.Value

// answerLine is one line of a set's file. The line of a case that was forgotten
// has the answer's digest in its place, so that the set's own digest still holds.
type answerLine struct {
	Case      evidence.ID    `json:"case"`
	Answer    evidence.Value `json:"answer,omitzero"`
	Forgotten evidence.ID    `json:"forgotten,omitzero"`
}

func (l answerLine) withoutText() answerLine {
	if l.Answer.IsZero() {
		return l
	}
	return answerLine{Case: l.Case, Forgotten: evidence.Hash("answer", l)}
}

func digestOfAnswers(lines []answerLine) evidence.ID {
	bare := make([]answerLine, len(lines))
	for i, line := range lines {
		bare[i] = line.withoutText()
	}
	return evidence.Hash("answers", bare)
}

func (s *AnswerSet) writeLines(dir string, lines []answerLine) error {
	var content []byte
	for _, line := range lines {
		content = append(append(content, evidence.Canonical(line)...), '\n')
	}
	return disk.WriteFile(filepath.Join(dir, s.answersFile()), content)
}

// File is where the set is described, relative to the project folder.
func (s *AnswerSet) File() string { return AnswerSetsFolder + "/" + s.Dataset + "/" + s.Name + ".yaml" }

func (s *AnswerSet) answersFile() string { return strings.TrimSuffix(s.File(), ".yaml") + ".jsonl" }

// Save writes a new set with its answers, and completes its description.
func (s *AnswerSet) Save(dir string, answers Answers) error {
	if !disk.IsPlainName(s.Name) {
		return fmt.Errorf("%q cannot name a label set: use letters, digits, _ and -", s.Name)
	}
	if _, err := os.Stat(filepath.Join(dir, s.File())); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s already has a label set %s, and a set never changes: choose another name", s.Dataset, s.Name)
	}
	var lines []answerLine
	for _, id := range slices.SortedFunc(maps.Keys(answers), func(x, y evidence.ID) int { return bytes.Compare(x[:], y[:]) }) {
		lines = append(lines, answerLine{Case: id, Answer: answers[id]})
	}
	s.Answers, s.Digest = len(lines), digestOfAnswers(lines)
	description, err := yamlfile.Marshal(s)
	if err != nil {
		return err
	}
	// The description makes it a set, so it is written last.
	if err := s.writeLines(dir, lines); err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(dir, s.File()), description)
}

func (s *AnswerSet) readLines(dir string) (lines []answerLine, _ error) {
	file, err := os.Open(filepath.Join(dir, s.answersFile()))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for dec := jsontext.NewDecoder(bufio.NewReader(file)); err == nil; {
		var line answerLine
		if err = json.UnmarshalDecode(dec, &line); err == nil {
			lines = append(lines, line)
		}
	}
	if !errors.Is(err, io.EOF) || digestOfAnswers(lines) != s.Digest {
		return nil, &yamlfile.Error{File: s.answersFile(), Err: errors.New("the answers were edited, and a label set never changes: restore the file, and add the new answers as another set")}
	}
	return lines, nil
}

// Read returns the set's answers, and refuses ones that were edited.
func (s *AnswerSet) Read(dir string) (Answers, error) {
	lines, err := s.readLines(dir)
	answers := make(Answers, len(lines))
	for _, line := range lines {
		answers[line.Case] = line.Answer
	}
	return answers, err
}

// ForgetAnswers deletes the answers of some cases from a project's label sets, and
// returns the files that it changed.
func ForgetAnswers(dir string, cases map[evidence.ID]bool) (changed []string, _ error) {
	sets, faults := AnswerSets(dir)
	for _, set := range sets {
		lines, err := set.readLines(dir)
		held := false
		for i, line := range lines {
			if cases[line.Case] && !line.Answer.IsZero() {
				lines[i], held = line.withoutText(), true
			}
		}
		if held {
			changed, err = append(changed, set.answersFile()), set.writeLines(dir, lines)
		}
		faults = errors.Join(faults, err)
	}
	return changed, faults
}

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
		if names = append(names, set.Name); name != set.Name && name != set.Dataset+"/"+set.Name {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("several datasets have that label set: write %s/%s or %s/%[2]s", found.Dataset, name, set.Dataset)
		}
		found = set
	}
	if found == nil {
		return nil, fmt.Errorf("there is no label set %q%s: assay label-sets add makes one", name, yamlfile.Choices(name, names))
	}
	return found, nil
}

// UseAnswers makes the loader give each item a set's answer as its reference, and
// leave out the items that the set has no answer for.
func (l *Loader) UseAnswers(set *AnswerSet) (err error) {
	l.answers, err = set.Read(l.dir)
	l.answerSet = set.Digest
	return err
}
