package subprocess

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// notContext matches the last word in the name of a parameter that plainly wants
// something other than a target's context. The shims refuse to pass it there.
const notContext = `^(model|llm|client|agent|retriever|index|db|tools|provider|` +
	`temperature|temp|k|tokens|limit|threshold|seed|timeout|retries|stream|verbose|debug|` +
	`history|messages|conversation|contexts|documents|docs|passages|chunks|sources|attachments|files|fixtures|` +
	`system|prompt|instructions|template|question|query|text|reference|expected|answer|` +
	`id|name|key|url|path|namespace|turn|user|language|lang|locale|tone|style|persona|mode|format|variant|version)$`

// notView does the same for a judge's or a metric's parameter that wants one text. Given
// the whole view, a test such as `"sorry" not in output` would pass every trace.
const notView = `^(output|answer|response|reply|completion|prediction|text|actual|reference|expected|target|truth|gold)$`

var (
	notContextOf = map[Role]string{Target: notContext}
	notViewOf    = map[Role]string{Judge: notView, Metric: notView}
)

// ValidateOptions checks the options of a Python or JavaScript function.
func (s Spec) ValidateOptions(options Options) error {
	switch {
	case options.IsZero():
		return nil
	case s.Python == "" && s.JavaScript == "":
		return yamlfile.At(errors.New("options apply only to python, javascript and adapter"), "options")
	case !strings.HasPrefix(string(options.JSON()), "{"):
		return yamlfile.At(errors.New("give each option a name, as in {temperature: 0}"), "options")
	}
	return nil
}

// WithOptions returns the spec of a function that is given options as keyword arguments.
func (s Spec) WithOptions(options Options) Spec {
	s.Options = options
	return s
}

// readEnvFile returns the variables of the spec's env_file, or nil if it has none.
func (s Spec) readEnvFile(dir string) (secret.Variables, error) {
	if s.EnvFile == "" {
		return nil, nil
	}
	variables, err := secret.ReadFile(disk.Resolve(dir, s.EnvFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s: write its path relative to the project folder", s.EnvFile)
	}
	return variables, yamlfile.At(err, "env_file")
}
