//go:build unix

package subprocess

import (
	"crypto/rand"
	_ "embed" // for the script
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

//go:embed guard.sh
var guardScript string

// guard is a small process that ends assay's descendants once assay has gone. It
// waits for the end of a pipe, so it acts however assay ends, even on SIGKILL. It
// is a shell script because a program that embeds assay cannot safely be run twice.
type guard struct {
	// mark is an entry of the environment that every descendant inherits. It finds
	// those that leave their group, as browsers and daemons do.
	mark string
	// orders is nil where there is no shell. Only [dieWithParent] is left there.
	orders *os.File
}

var theGuard = sync.OnceValue(func() *guard {
	// The name differs, and not the value, so that an assay within assay keeps both marks.
	name := "ASSAY_CHILD_OF_" + rand.Text()
	g := &guard{mark: name + "=1"}
	input, orders, err := os.Pipe()
	if err != nil {
		return g
	}
	defer input.Close()
	cmd := exec.Command("/bin/sh", "-c", guardScript, "assay-guard", name) //nolint:gosec,noctx // our own script, which outlives every context
	cmd.Stdin, cmd.Dir = input, "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of the terminal's signals
	if err := cmd.Start(); err != nil {
		_ = orders.Close()
		return g
	}
	g.orders = orders
	return g
})

// tell has the guard add or drop a process group. One short write is never
// mixed with another.
func (g *guard) tell(order string, group int) {
	if g.orders != nil {
		_, _ = fmt.Fprintln(g.orders, order, group) // a guard that was killed cannot be helped
	}
}
