package subprocess

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

//go:embed python/*.py javascript/*.cjs
var shimFiles embed.FS

// shim is the end of the protocol that runs beside a user's function. Only its start
// file goes on the command line, whose length Windows limits. The rest goes down the pipe.
type shim struct {
	start string
	// modules is a JSON object of the other files' sources, by name without the extension.
	modules []byte
}

var (
	pythonShim     = sync.OnceValue(func() shim { return readShim("python") })
	javaScriptShim = sync.OnceValue(func() shim { return readShim("javascript") })
)

// readShim reads a folder of shimFiles, which cannot fail, since they are embedded.
func readShim(folder string) shim {
	sources := map[string]string{}
	files, _ := fs.Glob(shimFiles, folder+"/*")
	for _, file := range files {
		content, _ := shimFiles.ReadFile(file)
		sources[strings.TrimSuffix(path.Base(file), path.Ext(file))] = string(content)
	}
	start := sources["start"]
	delete(sources, "start")
	return shim{start: start, modules: evidence.Canonical(sources)}
}

func (s Spec) shim() shim {
	if s.isPython() {
		return pythonShim()
	}
	return javaScriptShim()
}

// opening returns the line that a shim reads first. Nothing else may be sent until it has replied.
func (s shim) opening(settings shimSettings) []byte {
	// Canonical JSON would turn the option 1.0 into 1.
	encoded, _ := json.Marshal(settings, lenient) // settings always have a JSON form
	return slices.Concat([]byte(`{"settings":`), encoded, []byte(`,"modules":`), s.modules, []byte("}\n"))
}
