package inspect

import (
	"archive/zip"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// shellName is the member of a chunked sample's folder that holds all but its
// metadata and its sequences: messages, events, calls and attachments.
const shellName = "sample.json"

// A sampleIndex holds the members of an archive, where a sample is either one member
// or a folder.
type sampleIndex struct {
	members map[string]*zip.File
	// chunks holds the members of each sequence's folder, by the position of their first item.
	chunks map[string]map[int]*zip.File
}

func newSampleIndex(members map[string]*zip.File) sampleIndex {
	index := sampleIndex{members, map[string]map[int]*zip.File{}}
	for name, member := range members {
		folder, file := path.Split(name)
		if start, err := strconv.Atoi(strings.TrimSuffix(file, ".json")); err == nil {
			if index.chunks[folder] == nil {
				index.chunks[folder] = map[int]*zip.File{}
			}
			index.chunks[folder][start] = member
		}
	}
	return index
}

// isPiece reports whether a member is read as part of a chunked sample. A sample's
// ID may hold slashes, so the depth of a name says nothing.
func (index sampleIndex) isPiece(name string) bool {
	if strings.Contains(path.Base(name), "_epoch_") {
		return false
	}
	folder := path.Dir(name)
	return index.members[folder+"/"+shellName] != nil || index.members[path.Dir(folder)+"/"+shellName] != nil
}

var errChunkMissing = errors.New("part of this sample is missing from the archive: convert or copy the log again")

// sequence visits each item of a sequence with its position.
func (index sampleIndex) sequence(folder string, visit func(*traces.Stream, int) error) error {
	count, chunks := 0, index.chunks[folder]
	for _, start := range slices.Sorted(maps.Keys(chunks)) {
		if start != count {
			return fmt.Errorf("%q: %w", folder, errChunkMissing)
		}
		err := readMember(chunks[start], func(stream *traces.Stream) error {
			count++
			return visit(stream, count-1)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readSequences completes a sample whose shell, in the given folder, has been read.
func (index sampleIndex) readSequences(folder, model string, s *sample) error {
	if member := index.members[folder+"metadata.json"]; member != nil {
		if err := readMember(member, func(stream *traces.Stream) error { return stream.Decode(&s.Metadata) }); err != nil {
			return err
		}
	}
	if err := index.sequence(folder+"events/", func(stream *traces.Stream, _ int) error { return s.events.readEvent(stream, model) }); err != nil {
		return err
	}
	if err := index.readMessages(folder, s); err != nil {
		return err
	}
	// Most attachments belong to events, and are not wanted.
	wanted := map[string]bool{}
	for _, match := range attachmentRef.FindAllStringSubmatch(string(s.Messages)+string(s.Input)+string(s.Output.Choices), -1) {
		wanted[match[1]] = true
	}
	s.Attachments = map[string]string{}
	return index.sequence(folder+"attachments/", func(stream *traces.Stream, at int) error {
		if !wanted[strconv.Itoa(at)] {
			return stream.Skip()
		}
		var text string
		err := stream.Decode(&text)
		s.Attachments[strconv.Itoa(at)] = text
		return err
	})
}

// readMessages picks the sample's conversation out of all the messages that its models saw.
func (index sampleIndex) readMessages(folder string, s *sample) error {
	found, size := map[int]jsontext.Value{}, 0
	err := index.sequence(folder+"messages/", func(stream *traces.Stream, at int) error {
		if !slices.ContainsFunc(s.MessageRefs, func(run [2]int) bool { return run[0] <= at && at < run[1] }) {
			return stream.Skip()
		}
		var message jsontext.Value
		err := stream.Decode(&message)
		found[at] = message
		return err
	})
	if err != nil {
		return err
	}
	var messages []jsontext.Value
	for _, run := range s.MessageRefs {
		for at := run[0]; at < run[1]; at++ {
			if found[at] == nil {
				return fmt.Errorf("%q: %w", folder, errChunkMissing)
			}
			size += len(found[at])
			if size > traces.MaxRecord {
				return fmt.Errorf("%q: %w", folder, traces.ErrTooLarge)
			}
			messages = append(messages, found[at])
		}
	}
	list, err := json.Marshal(messages, traces.Lenient)
	s.Messages = traces.Text(list)
	return err
}
