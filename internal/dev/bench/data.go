package main

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// vocabulary is made-up words, with a few in other scripts and a few that JSON escapes.
var vocabulary = func() []string {
	random := rand.New(rand.NewPCG(1, 1))
	words := make([]string, 4096)
	for i := range words {
		for range 1 + random.IntN(4) {
			words[i] += string("bcdfghklmnprstvz"[random.IntN(16)]) + string("aeiou"[random.IntN(5)])
		}
	}
	copy(words[40:], []string{"sorry,", "café", "naïve", "退款", "доставка", "🙂", `"quoted"`, "end.\n", "list:\n-", `C:\dir`, "<b>", "42.50"})
	return words
}()

// A writer makes seeded text.
type writer struct{ *rand.Rand }

func newWriter(seed uint64) writer { return writer{rand.New(rand.NewPCG(seed, 2))} }

// words returns about so many bytes of text. Some words are far commoner than others.
func (w writer) words(size int) string {
	var text strings.Builder
	text.Grow(size + 16)
	for text.Len() < size {
		text.WriteString(vocabulary[w.IntN(1<<(6+w.IntN(7)))])
		text.WriteByte(' ')
	}
	return text.String() + "ok"
}

// varied returns text of a log-normal length, so that a few are many times the mean.
func (w writer) varied(mean int) string {
	const sigma = 0.8
	return w.words(int(float64(mean) * math.Exp(sigma*w.NormFloat64()-sigma*sigma/2)))
}

// note returns a reviewer's sentence about one of 25 topics, each with words of its own.
func (w writer) note() string {
	topic, words := vocabulary[1000+20*w.IntN(25):], make([]string, 12)
	for i := range words {
		words[i] = topic[w.IntN(8)]
		if i%3 == 0 {
			words[i] = vocabulary[100+w.IntN(3000)]
		}
	}
	return strings.Join(words, " ")
}

// row is a line of a dataset or of a recorded arm.
type row struct {
	ID          string   `json:"id"`
	Input       string   `json:"input,omitempty"`
	Reference   string   `json:"reference,omitempty"`
	Participant []string `json:"participant,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Output      string   `json:"output,omitempty"`
	LatencyMS   int      `json:"latency_ms,omitzero"`
	Started     int64    `json:"started,omitzero"`
	Judged      *bool    `json:"judged,omitzero"`
	Chance      float64  `json:"chance,omitzero"`
	Human       *bool    `json:"human,omitzero"`
}

func (w writer) question(i, size int) row {
	return row{ID: fmt.Sprint("q", i), Input: fmt.Sprint(i, " ", w.varied(size)), Tags: []string{fmt.Sprint("language=l", w.IntN(8))}}
}

// answered adds an output, a fallible judge's verdict, and a label for a share of rows.
func (w writer) answered(r row, size int, labelled float64) row {
	right := w.Float64() < 0.8
	r.Output, r.LatencyMS, r.Judged = w.varied(size), 100+int(400*w.ExpFloat64()), new(right != (w.Float64() < 0.1))
	if w.Float64() < labelled {
		r.Human = &right
	}
	return r
}

// writeLines writes n JSON lines, which depend only on the seed.
func writeLines[T any](path string, n int, seed uint64, line func(w writer, i int) T) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, w := bufio.NewWriterSize(file, 1<<16), newWriter(seed)
	for i := 0; i < n && err == nil; i++ {
		err = errors.Join(json.MarshalWrite(out, line(w, i)), out.WriteByte('\n'))
	}
	// Left unsynced, these bytes would be written during the first commit that is timed.
	return errors.Join(err, out.Flush(), file.Sync(), file.Close())
}

// project makes a folder with the given files.
func (b *bench) project(files map[string]string) (dir string, err error) {
	if err := os.MkdirAll(b.work, 0o750); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(b.work, "project-"); err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600))
	}
	return dir, err
}

// projectWith makes a project whose cases.jsonl has n rows.
func (b *bench) projectWith(files map[string]string, n int, line func(w writer, i int) row) (string, error) {
	dir, err := b.project(files)
	if err != nil {
		return "", err
	}
	return dir, writeLines(filepath.Join(dir, "cases.jsonl"), n, 1, line)
}

func bytesUnder(dir string) (total int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}
