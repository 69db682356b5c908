//go:build unix

package child

import (
	"os"
	"syscall"
)

// ownGroup keeps the terminal's Ctrl-C from the child, so that it can finish its call.
func ownGroup() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attributes)
	return attributes
}

// killGroup ends a child and whatever it started.
func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// askForStack makes the Python shim print where it is, and exit.
func askForStack(p *os.Process) { _ = p.Signal(syscall.SIGUSR1) }
