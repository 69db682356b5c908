package evidence

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ID is the SHA-256 of some content. Its text form is "sha256:<hex>".
type ID [sha256.Size]byte

const idPrefix = "sha256:"

// Hash returns the ID of v: the SHA-256 of "assay/<tag>", a zero byte, and v
// as canonical JSON. The form is that of RFC 8785, except that integers keep
// all their digits, so two 64-bit IDs never merge.
//
// It panics if v has no JSON form, which is a programming error.
func Hash(tag string, v any) ID {
	return hashCanonical(tag, Canonical(v))
}

// HashOrdered is [Hash] in half the time, for a v whose JSON is canonical as it is: the
// fields of each struct are in order of name, and it holds no map, float or raw JSON.
func HashOrdered(tag string, v any) ID {
	encoded, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Sprintf("evidence: %T has no JSON form: %v", v, err))
	}
	return hashCanonical(tag, encoded)
}

func hashCanonical(tag string, canonical ...[]byte) (id ID) {
	h := sha256.New()
	h.Write([]byte("assay/" + tag + "\x00"))
	for _, part := range canonical {
		h.Write(part)
	}
	h.Sum(id[:0])
	return id
}

// Canonical returns the bytes of v that [Hash] covers. Invalid UTF-8 becomes
// U+FFFD. It panics if v has no JSON form.
func Canonical(v any) []byte {
	encoded, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = canonicalize((*jsontext.Value)(&encoded))
	}
	if err != nil {
		panic(fmt.Sprintf("evidence: %T has no canonical form: %v", v, err))
	}
	return encoded
}

func canonicalize(v *jsontext.Value) error {
	return v.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowInvalidUTF8(true))
}

// HashBytes returns the plain SHA-256 of a file's content, as sha256sum does.
func HashBytes(content []byte) ID { return sha256.Sum256(content) }

// ParseID reads the form that [ID.String] writes.
func ParseID(text string) (ID, error) {
	digits, ok := strings.CutPrefix(text, idPrefix)
	raw, err := hex.DecodeString(digits)
	if !ok || err != nil || len(raw) != sha256.Size {
		return ID{}, fmt.Errorf("%q is not a digest: write sha256: and 64 hex digits", text)
	}
	return ID(raw), nil
}

// String returns "sha256:" and 64 hex digits.
func (id ID) String() string { return idPrefix + hex.EncodeToString(id[:]) }

// Short returns the first 12 hex digits, for display.
func (id ID) Short() string { return hex.EncodeToString(id[:6]) }

// IsZero reports whether the ID is unset.
func (id ID) IsZero() bool { return id == ID{} }

// Key returns the first 63 bits of the ID. Keys group, pair and order rows
// cheaply, and are the same in every store.
func (id ID) Key() int64 { return int64(binary.BigEndian.Uint64(id[:8]) >> 1) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// AppendText implements [encoding.TextAppender].
func (id ID) AppendText(b []byte) ([]byte, error) {
	return hex.AppendEncode(append(b, idPrefix...), id[:]), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
