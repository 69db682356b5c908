package subprocess

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// dialect is enough of a language to tell that a file cannot define a name,
// without running it. Where there is doubt the name passes, and loading decides.
type dialect struct {
	// open matches a file that can hold names which it does not spell.
	open *regexp.Regexp
	// topLevel leaves out text in which no name of the module is bound.
	topLevel func(source string) string
	// functions finds the names to suggest.
	functions *regexp.Regexp
}

var (
	pythonProse = regexp.MustCompile(`(?s)"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|#[^\n]*`)
	pythonBlock = regexp.MustCompile(`(?m)^((?:async +)?(?:def|class) +\w+).*(?:\n(?:[ \t\r].*)?$)*`)

	python = dialect{
		open: regexp.MustCompile(`import\s*\*|__getattr__|\bglobal\s|\b(?:globals|locals|vars|exec|setattr)\(|sys\.modules`),
		topLevel: func(source string) string {
			return pythonBlock.ReplaceAllString(pythonProse.ReplaceAllString(source, `""`), "$1")
		},
		functions: regexp.MustCompile(`(?m)^(?:async +)?def +(\w+)`),
	}
	javaScript = dialect{
		open:      regexp.MustCompile(`export\s*\*|\bdefault\b|exports\s*(?:=\s*[^{\s]|=[\s\S]*\.\.\.|[\[,)])|\]\s*[:(]`),
		topLevel:  func(source string) string { return source },
		functions: regexp.MustCompile(`(?m)(?:\bfunction\*? +|^export +(?:const|let) +|\bexports\.)([\w$]+)`),
	}

	asciiName = regexp.MustCompile(`^\w+$`)
)

// checkDefined reports a function that its file cannot hold, such as a mistyped one.
func (s Spec) checkDefined(file, content string) error {
	source, name := splitReference(s.Python + s.JavaScript)
	name, _, _ = strings.Cut(name, ".")
	language := python
	if s.JavaScript != "" {
		language = javaScript
	}
	// A package also has its modules for names.
	if !asciiName.MatchString(name) || filepath.Base(file) == "__init__.py" || language.open.MatchString(content) {
		return nil
	}
	content = language.topLevel(content)
	if regexp.MustCompile(`\b` + name + `\b`).MatchString(content) {
		return nil
	}
	var known []string
	for _, match := range language.functions.FindAllStringSubmatch(content, -1) {
		known = append(known, match[1])
	}
	return fmt.Errorf("%s has no function %q%s", source, name, yamlfile.Choices(name, slices.Compact(known)))
}
