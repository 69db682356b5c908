//go:build unix

package subprocess_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// family starts three descendants. Each holds a connection for as long as it lives.
const family = `
import subprocess, sys
hold = "import os,socket,sys; s=socket.create_connection(('127.0.0.1',int(sys.argv[1]))); s.sendall(b'%d\\n'%os.getpid()); s.recv(1)"
command = [sys.executable, "-c", hold, sys.argv[1]]
subprocess.Popen(command, start_new_session=True)
subprocess.Popen(command, env={})
subprocess.run(command)
`

const portVariable = "GUARD_TEST_PORT"

func TestNoDescendantOutlivesAssay(t *testing.T) {
	python := testenv.Program(t, "python3")
	if port := os.Getenv(portVariable); port != "" { // this process plays assay
		value, err := open(t, subprocess.Spec{Command: []string{python, "-c", family, port}, Plain: true}, t.TempDir(), 1).Call(t.Context(), "")
		t.Fatalf("the call ended: %s", outcome(value, err))
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			deadline := time.Now().Add(time.Minute)
			_ = listener.SetDeadline(deadline)
			_, port, _ := net.SplitHostPort(listener.Addr().String())
			assay := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestNoDescendantOutlivesAssay$")
			assay.Env = append(os.Environ(), portVariable+"="+port, "TMPDIR="+t.TempDir())
			if err := assay.Start(); err != nil {
				t.Fatal(err)
			}
			held := map[int]net.Conn{}
			for range 3 {
				connection, err := listener.Accept()
				if err != nil {
					t.Fatal(err)
				}
				defer connection.Close() // which ends a survivor
				_ = connection.SetDeadline(deadline)
				line, _ := bufio.NewReader(connection).ReadString('\n')
				pid, err := strconv.Atoi(strings.TrimSpace(line))
				if err != nil {
					t.Fatal(err)
				}
				held[pid] = connection
			}
			if err := assay.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			_ = assay.Wait() // it was killed
			for pid, connection := range held {
				if _, err := io.ReadAll(connection); err != nil {
					t.Errorf("process %d is still running: %v", pid, err)
				}
			}
		})
	}
}
