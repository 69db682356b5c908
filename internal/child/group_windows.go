package child

import (
	"os"
	"syscall"
)

// ownGroup keeps the console's Ctrl-C from the child, so that it can finish its call.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(p *os.Process) { _ = p.Kill() }

// askForStack does nothing: Windows has no signal to ask with.
func askForStack(*os.Process) {}
