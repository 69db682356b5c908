//go:build unix && !linux

package subprocess

import "syscall"

// dieWithParent has no help from the kernel here, and leaves it to the guard.
func dieWithParent(*syscall.SysProcAttr) {}
