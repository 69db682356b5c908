package assay_test

import (
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// It reads the whole process's heap, and so is not parallel.
func TestARunOfLargeRowsIsNeverHeldWhole(t *testing.T) {
	testenv.Long(t)
	const rows, rowBytes = 500, 200_000
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"rows.jsonl": testenv.Lines(rows, `{"input": "question %d", "output": "`+strings.Repeat("word ", rowBytes/5)+`"}`),
		"assay.yaml": "arms: {a: {recorded: {path: rows.jsonl}}}\ncriteria: {c: {judge: {contains: word}}}",
	})
	live := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC()
	before, peak := live(), make(chan uint64)
	go func() {
		for most := before; ; most = max(most, live()) {
			select {
			case peak <- most - before:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	p, err := assay.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	report, err := p.Evaluate(t.Context(), assay.Options{})
	held := <-peak
	if err != nil || report.Runs[0].Traces != rows {
		t.Fatalf("%+v, %v", report, err)
	}
	if t.Logf("held %d MiB", held>>20); held > rows*rowBytes*2/3 {
		t.Errorf("%d bytes were held at once, of a file of %d", held, rows*rowBytes)
	}
}
