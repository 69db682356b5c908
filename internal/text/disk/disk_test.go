package disk

import "testing"

func TestTextIsTheSameFromAnyEditor(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":   "a\nb",
		"Windows": "\ufeffa\r\nb",
		"UTF-16":  "\xff\xfea\x00\r\x00\n\x00b\x00",
	} {
		path := Resolve(t.TempDir(), "new/file.txt")
		if err := WriteFile(path, []byte(saved)); err != nil {
			t.Fatal(err)
		}
		if text, err := ReadText(path); text != "a\nb" || err != nil {
			t.Errorf("%s: got %q and %v", name, text, err)
		}
	}
}
