package subprocess

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a child with whatever it starts: here, a job object. Windows ends a
// job's processes when its handle is closed, which it is however assay ends.
type group struct {
	job     windows.Handle
	closing sync.Once
}

// resumeProcess is needed because os/exec does not keep the handle of the first thread.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// startGroup starts cmd in a job of its own, which ends when assay does. The
// console's Ctrl-C does not reach the child, so it can finish its call.
func startGroup(cmd *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("making a job object: %w", err)
	}
	g := &group{job: job}
	// The child is held until it is in the job, so that nothing it starts is outside.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED}
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	if err := g.admit(cmd.Process.Pid); err != nil {
		g.close()
		_, _ = cmd.Process.Kill(), cmd.Wait() // it has not run
		return nil, fmt.Errorf("putting the process in a job object: %w", err)
	}
	return g, nil
}

// admit puts a suspended process in the job, and lets it run.
func (g *group) admit(pid int) (err error) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if err := setLimits(g.job, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, windows.CloseHandle(process)) }()
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// setLimits has the compiler keep what limits points to in place during the call.
//
//go:uintptrescapes
func setLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}

// kill ends every process of the job. The exit code keeps that from looking like success.
func (g *group) kill() {
	g.closing.Do(func() {
		_ = windows.TerminateJobObject(g.job, 1)
		_ = windows.CloseHandle(g.job)
	})
}

// close ends what is left of the job once the child has exited.
func (g *group) close() { g.kill() }

// askForStack does nothing: Windows has no signal to ask with.
func (*group) askForStack() {}
