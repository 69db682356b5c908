//go:build unix

package subprocess

import (
	"os/exec"
	"syscall"
)

// group is a child with whatever it starts: here, a process group.
type group struct{ id int }

// startGroup starts cmd in a group of its own, which ends when assay does. The
// terminal's Ctrl-C does not reach the group, so the child can finish its call.
func startGroup(cmd *exec.Cmd) (*group, error) {
	guard := theGuard()
	cmd.Env = append(cmd.Environ(), guard.mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard.tell("add", cmd.Process.Pid)
	return &group{cmd.Process.Pid}, nil
}

// kill ends every process of the group.
func (g *group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

// close ends what is left of the group once the child has exited.
func (g *group) close() {
	g.kill()
	theGuard().tell("drop", g.id) // the number may now be given to another process
}

// askForStack makes the Python shim print where it is, and exit.
func (g *group) askForStack() { _ = syscall.Kill(g.id, syscall.SIGUSR1) }
