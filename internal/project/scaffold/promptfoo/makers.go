package promptfoo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/disk"
)

// testMakers runs the code that promptfoo runs before any provider: generators of tests, and
// transformVars. Its processes start on first use, and last for one conversion.
type testMakers struct {
	ctx context.Context
	// dir is the project's folder, and scratch holds the bridges.
	dir, scratch string
	// pools holds Python's under true, and Node's under false.
	pools map[bool]*subprocess.Pool
}

// makerRequest is the argument of the bridges' function "make".
type makerRequest struct {
	Code code `json:"code"`
	// Name is the Python function to call if Code names none.
	Name string `json:"name"`
	// Arguments and the result are JSON in text, so that keys keep their order.
	Arguments string `json:"arguments"`
}

func (m *testMakers) call(at Place, function code, pythonName string, arguments ...*node) (*node, error) {
	pool, err := m.pool(isPython(function.File))
	if err != nil {
		return nil, err
	}
	if function.File != "" {
		function.File = disk.Resolve(m.dir, function.File)
	}
	list := &node{kind: kindList, items: arguments}
	result, err := pool.Call(m.ctx, makerRequest{function, pythonName, list.json()})
	if err != nil {
		return nil, fmt.Errorf("its code failed: %w", err)
	}
	return parseJSON(textNode(at, result.String())), nil
}

func (m *testMakers) pool(python bool) (pool *subprocess.Pool, err error) {
	if m.pools == nil {
		if m.scratch, err = os.MkdirTemp("", "assay-promptfoo-"); err != nil {
			return nil, err
		}
		m.pools = map[bool]*subprocess.Pool{}
	}
	if m.pools[python] != nil {
		return m.pools[python], nil
	}
	path, source := filepath.Join(m.scratch, "code.cjs"), nodeCodeSource
	spec := subprocess.Spec{JavaScript: path + ":make"}
	if python {
		path, source = filepath.Join(m.scratch, "promptfoo_bridge.py"), pythonBridgeSource
		spec = subprocess.Spec{Python: path + ":make"}
	}
	if err := disk.WriteFile(path, []byte(source)); err != nil {
		return nil, err
	}
	if pool, err = subprocess.NewPool(spec, subprocess.Function, m.dir, 1); err == nil {
		m.pools[python] = pool
	}
	return pool, err
}

func (m *testMakers) close() {
	for _, pool := range m.pools {
		_ = pool.Close() // every result has been read
	}
	if m.scratch != "" {
		os.RemoveAll(m.scratch)
	}
}

// generateTests returns the tests that an entry's function makes.
func (c *converter) generateTests(entry *node, reference string) ([]*node, error) {
	function, err := c.locate(reference)
	if err != nil {
		return nil, err
	}
	config, err := c.loadAll(entry.get("config"))
	if err != nil {
		return nil, err
	}
	var arguments []*node
	if config != nil {
		arguments = append(arguments, config)
	}
	tests, err := c.makers.call(entry.Place, function, "generate_tests", arguments...)
	if !tests.is(kindList) {
		return nil, cmp.Or(err, errors.New("its code gave no list of tests"))
	}
	c.changed(entry, "%s was run once, and the tests that it made are saved as cases", function.File)
	return tests.list(), nil
}

// transformVars returns a test with the variables that its option of that name makes.
func (c *converter) transformVars(test *node) (_ *node, err error) {
	written := test.get("options", "transformVars")
	function := code{Source: written.String()}
	if isFileReference(written) {
		if function, err = c.locate(written.text); err != nil {
			return nil, err
		}
	}
	told := objectNode(Place{})
	told.set("prompt", objectNode(Place{}))
	vars, err := c.makers.call(test.Place, function, "get_transform", test.get("vars"), told)
	if !vars.is(kindObject) {
		return nil, cmp.Or(err, errors.New("its code gave no object"))
	}
	c.changed(written, "transformVars was run once, and the variables that it made are saved in the cases")
	test = merged(test)
	test.set("vars", merged(test.get("vars"), vars))
	return test, nil
}
