package cli_test

import "testing"

func TestOnlyAFunctionNeedsAnotherProgram(t *testing.T) {
	c := judgedProject(t, 5, contractOf("metric: cost.max, at_most: $0.01, min_cases: 2"))
	c.env = []string{"PATH="}
	c.write("app.py", "def answer(text):\n    return text\n")
	c.write("data/configs/coded.yaml", `python: "app.py:answer"`)
	for _, command := range []string{"--version", "eval --arm app", "report", "gate contract.yaml --arm app"} {
		c.run(0, "assay "+command)
	}
	c.says(2, "assay eval --arm coded", "python")

	fresh := newCheckout(t, nil)
	fresh.env = c.env
	for _, command := range []string{"demo", "init", "validate", "eval"} {
		fresh.run(0, "assay "+command)
	}
}
