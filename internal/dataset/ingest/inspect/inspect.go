// Package inspect reads the logs of Inspect, in JSON and as .eval archives.
package inspect

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// header describes the run that a log is of.
type header struct{ RunID, TaskID, Task, Model string }

// ReadJSON passes each sample of a log in JSON to emit.
func ReadJSON(file io.Reader, emit func(traces.Trace) error) error {
	var h header
	stream := newStream(file)
	return stream.Documents(func() error {
		return stream.Object(func(name string) error {
			switch name {
			case "eval":
				return stream.Decode(&h)
			case "samples":
				if h == (header{}) {
					return errors.New(`"eval" must come before "samples", as Inspect writes them: import the log as it was saved`)
				}
				return stream.List(func() error { return h.readSample(stream, emit) })
			}
			return stream.Skip()
		})
	})
}

// ReadArchive passes each sample of an .eval file to emit.
func ReadArchive(file io.ReaderAt, size int64, emit func(traces.Trace) error) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return fmt.Errorf("not a whole .eval file: copy it again: %w", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	// A member that was written again, as after a retry, replaces the earlier one.
	latest := map[string]*zip.File{}
	for _, member := range archive.File {
		latest[member.Name] = member
	}
	// A run that was cut short has only its journal.
	start := cmp.Or(latest["header.json"], latest["_journal/start.json"])
	if start == nil {
		return errors.New("this zip archive is not an Inspect log: unpack it, and import the files in it")
	}
	var log struct{ Eval header }
	err = readMember(start, func(stream *traces.Stream) error { return stream.Decode(&log) })
	index := newSampleIndex(latest)
	for _, member := range archive.File {
		name := member.Name
		if err != nil || latest[name] != member || !strings.HasPrefix(name, "samples/") || !strings.HasSuffix(name, ".json") {
			continue
		}
		folder, file := path.Split(name)
		if file != shellName && index.isPiece(name) {
			continue
		}
		var s sample
		err = readMember(member, func(stream *traces.Stream) error { return s.decode(stream, log.Eval.Model) })
		if err == nil && file == shellName {
			err = index.readSequences(folder, log.Eval.Model, &s)
		}
		if err == nil {
			err = emit(log.Eval.convert(s))
		}
	}
	return err
}

func readMember(member *zip.File, read func(*traces.Stream) error) error {
	content, err := member.Open()
	if err == nil {
		defer content.Close()
		stream := newStream(content)
		err = stream.Documents(func() error { return read(stream) })
	}
	if err != nil {
		return fmt.Errorf("%q: %w", member.Name, err)
	}
	return nil
}

func (h header) readSample(stream *traces.Stream, emit func(traces.Trace) error) error {
	var s sample
	if err := s.decode(stream, h.Model); err != nil {
		return err
	}
	return emit(h.convert(s))
}

// decode reads a sample of a task that has the given model.
func (s *sample) decode(stream *traces.Stream, model string) error {
	members := map[string]any{
		"id": &s.ID, "epoch": &s.Epoch, "input": &s.Input, "choices": &s.Choices, "target": &s.Target, "messages": &s.Messages,
		"output": &s.Output, "scores": &s.Scores, "metadata": &s.Metadata, "model_usage": &s.ModelUsage,
		"total_time": &s.TotalTime, "error": &s.Error, "limit": &s.Limit, "invalidation": &s.Invalidation, "attachments": &s.Attachments,
		"message_refs": &s.MessageRefs, "started_at": &s.StartedAt,
	}
	err := stream.Object(func(name string) error {
		if name == "events" {
			return stream.List(func() error { return s.events.readEvent(stream, model) })
		}
		return stream.Member(members, name)
	})
	if err != nil {
		return err
	}
	if s.ID == "" {
		return fmt.Errorf("at %s: the sample has no id, so this is not an Inspect log", stream.Place())
	}
	return nil
}
