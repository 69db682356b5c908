package dataset

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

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

func (l answerLine) writeTo(w io.Writer) error {
	_, err := w.Write(append(evidence.Canonical(l), '\n'))
	return err
}

// answersDigest covers a file's lines in their order, with or without their text.
type answersDigest struct{ lines hash.Hash }

// add returns the digest of the line's answer.
func (d answersDigest) add(line answerLine) evidence.ID {
	bare := line.withoutText()
	d.lines.Write(bare.Case[:])
	d.lines.Write(bare.Forgotten[:])
	return bare.Forgotten
}

func (d answersDigest) sum() evidence.ID {
	return evidence.Hash("answers", evidence.ID(d.lines.Sum(nil)))
}

// PutAnswer takes a case's right answer. It passes over an empty one or one given
// again, and returns [ErrOtherAnswer] for a second that differs.
type PutAnswer func(of evidence.ID, answer evidence.Value) error

// The faults of a new set.
var (
	ErrOtherAnswer = errors.New("this case already has another answer: keep one, or give a list of acceptable answers")
	ErrNoAnswers   = errors.New("there is no answer")
)

// Save writes a new set with the answers that give puts, and completes its
// description. If that fails or puts none, no set is made.
func (s *AnswerSet) Save(dir string, give func(PutAnswer) error) error {
	if !disk.IsPlainName(s.Name) {
		return fmt.Errorf("%q cannot name a label set: use letters, digits, _ and -", s.Name)
	}
	if _, err := os.Stat(filepath.Join(dir, s.File())); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s already has a label set %s, and a set never changes: choose another name", s.Dataset, s.Name)
	}
	digest, given := answersDigest{sha256.New()}, map[int64]int64{}
	err := disk.WriteWith(filepath.Join(dir, s.answersFile()), func(w io.Writer) error {
		err := give(func(of evidence.ID, answer evidence.Value) error {
			line := answerLine{Case: of, Answer: answer}
			switch earlier, again := given[of.Key()]; {
			case answer.IsZero(), again && earlier == line.withoutText().Forgotten.Key():
				return nil
			case again:
				return ErrOtherAnswer
			}
			given[of.Key()] = digest.add(line).Key()
			return line.writeTo(w)
		})
		if err == nil && len(given) == 0 {
			return ErrNoAnswers
		}
		return err
	})
	if err != nil {
		return err
	}
	s.Answers, s.Digest = len(given), digest.sum()
	description, err := yamlfile.Marshal(s)
	if err != nil {
		return err
	}
	// The description makes it a set, so it is written last.
	return disk.WriteFile(filepath.Join(dir, s.File()), description)
}

// extent is where a line lies in its file.
type extent struct{ start, end int64 }

// eachLine visits the lines, and fails after the last if they were edited.
func (s *AnswerSet) eachLine(dir string, visit func(answerLine, extent) error) error {
	file, err := os.Open(filepath.Join(dir, s.answersFile()))
	if err != nil {
		return err
	}
	defer file.Close()
	digest, dec := answersDigest{sha256.New()}, jsontext.NewDecoder(bufio.NewReader(file))
	for {
		var line answerLine
		start := dec.InputOffset()
		if err = json.UnmarshalDecode(dec, &line); err != nil {
			break
		}
		digest.add(line)
		if err := visit(line, extent{start, dec.InputOffset()}); err != nil {
			return err
		}
	}
	if !errors.Is(err, io.EOF) || digest.sum() != s.Digest {
		return &yamlfile.Error{File: s.answersFile(), Err: errors.New("the answers were edited, and a label set never changes: restore the file, and add the new answers as another set")}
	}
	return nil
}

// Check refuses a set whose answers were edited.
func (s *AnswerSet) Check(dir string) error {
	return s.eachLine(dir, func(answerLine, extent) error { return nil })
}

// ForgetAnswers deletes the answers of some cases from a project's label sets, and
// returns the files that it changed.
func ForgetAnswers(dir string, cases map[evidence.ID]bool) (changed []string, _ error) {
	sets, faults := AnswerSets(dir)
	for _, set := range sets {
		held := false
		err := set.eachLine(dir, func(line answerLine, _ extent) error {
			held = held || cases[line.Case] && !line.Answer.IsZero()
			return nil
		})
		if held && err == nil {
			changed, err = append(changed, set.answersFile()), set.forget(dir, cases)
		}
		faults = errors.Join(faults, err)
	}
	return changed, faults
}

func (s *AnswerSet) forget(dir string, cases map[evidence.ID]bool) error {
	return disk.WriteWith(filepath.Join(dir, s.answersFile()), func(w io.Writer) error {
		return s.eachLine(dir, func(line answerLine, _ extent) error {
			if cases[line.Case] {
				line = line.withoutText()
			}
			return line.writeTo(w)
		})
	})
}

// answerIndex finds a set's answers in its file, so that their text is not held.
type answerIndex struct {
	file  *os.File
	lines map[int64]extent
}

// of returns the zero Value for a case that has no answer.
func (x *answerIndex) of(id evidence.ID) (evidence.Value, error) {
	at, answered := x.lines[id.Key()]
	if !answered {
		return evidence.Value{}, nil
	}
	var line answerLine
	err := json.UnmarshalRead(io.NewSectionReader(x.file, at.start, at.end-at.start), &line)
	return line.Answer, err
}

// UseAnswers makes the loader give each item a set's answer as its reference, and
// leave out the items that the set has no answer for, until [Loader.Release].
func (l *Loader) UseAnswers(set *AnswerSet) (err error) {
	x := &answerIndex{lines: map[int64]extent{}}
	err = set.eachLine(l.dir, func(line answerLine, at extent) error {
		x.lines[line.Case.Key()] = at
		return nil
	})
	if err == nil {
		x.file, err = os.Open(filepath.Join(l.dir, set.answersFile()))
	}
	if err == nil {
		l.answers, l.answerSet = x, set.Digest
	}
	return err
}
