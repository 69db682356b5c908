package ingest_test

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// BenchmarkRecorded reads, filters, maps and keys 10,000 rows of 1.5 KB.
func BenchmarkRecorded(b *testing.B) {
	words := strings.Split("the|refund|policy|covers|thirty|days,|and|a|customer|may|return|any|item|café|to|us|for|free|or|not|\"quoted\"|done.\n", "|")
	random := rand.New(rand.NewPCG(1, 2))
	prose := func(size int) string {
		var text strings.Builder
		for text.Len() < size {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		return text.String()
	}
	header := []string{"id", "system", "question", "answer", "reference", "tags", "human", "score"}
	var jsonl, csv bytes.Buffer
	sheet := tabular.NewWriter(&csv)
	err := sheet.Write(header)
	for i := 0; i < 10_000 && err == nil; i++ {
		id, question, answer, reference := strconv.Itoa(i), prose(250), prose(900), prose(150)
		jsonl.Write(append(evidence.Canonical(map[string]any{
			"id": id, "system": "a", "question": question, "answer": answer, "reference": reference, "tags": []string{"x", "y"}, "human": true, "score": 0.75,
		}), '\n'))
		err = sheet.Write([]string{id, "a", question, answer, reference, `["x","y"]`, "true", "0.75"})
	}
	if err != nil || sheet.Flush() != nil {
		b.Fatal(err)
	}
	for name, content := range map[string]string{"a.jsonl": jsonl.String(), "a.csv": csv.String()} {
		b.Run(name, func(b *testing.B) {
			dir := folder(b, name, content)
			spec := load[ingest.RecordedSpec](b, "path: "+name+"\nwhere: system == 'a'\nfields: {input: question, output: answer}\nlabels: {ok: human}")
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range ingest.Recorded(dir, spec) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
