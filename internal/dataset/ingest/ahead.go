package ingest

import (
	"iter"
	"time"
)

// aheadFor is how long rows are parsed before they are handed over. Bounding
// the time bounds their bytes too, however large a row is.
const aheadFor = 2 * time.Millisecond

// Ahead parses rows on another core while the caller works on earlier ones.
func Ahead[T any](rows iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var failure error
		chunks, enough := make(chan []T, 2), make(chan struct{})
		go func() {
			defer close(chunks)
			failure = parseInto(chunks, rows, enough)
		}()
		defer func() {
			close(enough)
			for range chunks { // waits for the file to be closed
			}
		}()
		for chunk := range chunks {
			for _, row := range chunk {
				if !yield(row, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(*new(T), failure)
		}
	}
}

func parseInto[T any](chunks chan<- []T, rows iter.Seq2[T, error], enough <-chan struct{}) error {
	var chunk []T
	defer func() { chunks <- chunk }()
	began := time.Now()
	for row, err := range rows {
		if err != nil {
			return err
		}
		chunk = append(chunk, row)
		if time.Since(began) < aheadFor {
			continue
		}
		chunks <- chunk
		chunk, began = make([]T, 0, len(chunk)), time.Now()
		select {
		case <-enough:
			return nil
		default:
		}
	}
	return nil
}
