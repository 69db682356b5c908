package ingest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// Digest identifies the file's bytes, the files that its rows attach and the
// way it is read, so that an unchanged import can be skipped.
func (s Source) Digest(dir string) (evidence.ID, error) {
	digest, _, err := s.digest(dir)
	return digest, err
}

// digest also reports whether the rows may attach files.
func (s Source) digest(dir string) (_ evidence.ID, mayAttach bool, _ error) {
	content := sha256.New()
	attaches := wordFinder{word: []byte(fieldNames[fieldAttachments]), found: !s.Fields.Attachments.IsZero()}
	err := s.withFile(dir, func(file io.Reader, format string) error {
		if tabular.IsBinary(format) {
			_, err := io.Copy(content, file)
			return err
		}
		text, err := tabular.Text(io.TeeReader(file, content), s.Encoding)
		if err == nil {
			_, err = io.Copy(&attaches, text)
		}
		return err
	})
	if err != nil {
		return evidence.ID{}, false, err
	}
	if format, _ := s.format(); tabular.IsBinary(format) && !attaches.found {
		// Reading the rows reports any fault.
		_ = s.withFile(dir, func(file io.Reader, _ string) error {
			m, err := newMapper(itemsOf(dir, DatasetSpec{Source: s}), format)
			if err == nil {
				attaches.found, err = tabular.MayHaveColumn(file, s.tableOptions(format, m.reserved...), fieldNames[fieldAttachments])
			}
			return err
		})
	}
	if attaches.found {
		if err := s.hashAttachments(dir, content); err != nil {
			return evidence.ID{}, false, err
		}
	}
	return evidence.Hash("source", struct {
		Content evidence.ID `json:"content"`
		Source  Source      `json:"source"`
	}{evidence.ID(content.Sum(nil)), s}), attaches.found, nil
}

// hashAttachments writes the digest of each attached file to hash.
func (s Source) hashAttachments(dir string, hash io.Writer) error {
	return itemsOf(dir, DatasetSpec{Source: s}).eachKept(func(m *mapper, _ traces.Detail) error {
		for _, attachment := range read(&m.row, fieldAttachments, m.attachments) {
			if _, err := hash.Write(attachment.Digest[:]); err != nil {
				return err
			}
		}
		if m.row.err != nil {
			return &tabular.Error{Position: m.row.Position, Err: m.row.err}
		}
		return nil
	})
}

// A wordFinder notes whether a word, given in lower-case ASCII, is written to
// it in any letter case. It spares most files from being parsed for a digest.
type wordFinder struct {
	word  []byte
	found bool
	// lowered is what was written last, after the end of what came before it.
	lowered []byte
}

func (f *wordFinder) Write(data []byte) (int, error) {
	const lowerCase = 0x2020202020202020
	text := append(append(f.lowered[:0], f.lowered[max(len(f.lowered)-len(f.word), 0):]...), data...)
	f.lowered, text = text, append(text, make([]byte, 8)...)
	for i := 0; i < len(f.lowered); i += 8 {
		binary.LittleEndian.PutUint64(text[i:], binary.LittleEndian.Uint64(text[i:])|lowerCase)
	}
	f.lowered = text[:len(f.lowered)]
	f.found = f.found || bytes.Contains(f.lowered, f.word)
	return len(data), nil
}
