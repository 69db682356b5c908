package runner

import (
	"bytes"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// The limits keep manifests, and so baselines, small.
const (
	mostDeclaredFiles = 200
	mostPromptBytes   = 64 << 10
)

var (
	promptName = regexp.MustCompile(`(?i)prompt|instruction|(^|/)system\.`)
	// promptExtensions has no format of datasets, since a case's text must stay where forget can delete it.
	promptExtensions = strings.Fields(".txt .md .prompt .j2 .jinja .jinja2 .mustache .hbs .tmpl .py .js .mjs .cjs .ts")
)

// recordApplicationFiles notes in the manifest what a later run needs to say how it differs: the
// digest of each file that the arm declares, and the text of the prompts among all its files.
func (j *Job) recordApplicationFiles() {
	if j.earlier != nil || j.executor == nil {
		return
	}
	m := &j.Run.Manifest
	m.Files, m.Prompts = j.executor.Code().Declared(), nil
	files, room := m.ApplicationFiles(), mostPromptBytes
	if len(m.Files) > mostDeclaredFiles {
		m.Files = nil
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !promptName.MatchString(name) || !slices.Contains(promptExtensions, strings.ToLower(path.Ext(name))) {
			continue
		}
		text, kept := readPrompt(j.runner.project.Path(name), files[name], room)
		if !kept {
			continue
		}
		if m.Prompts == nil {
			m.Prompts = map[string]string{}
		}
		m.Prompts[name], room = secret.Scrub(text), room-len(text)
	}
}

// readPrompt returns a file's text, if it is still what the run read and has at most limit bytes.
func readPrompt(name string, digest evidence.ID, limit int) (string, bool) {
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	isText := utf8.Valid(content) && !bytes.ContainsRune(content, 0)
	return string(content), err == nil && isText && sha256.Sum256(content) == digest
}
