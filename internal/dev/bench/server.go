package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// server is a running assay ui, with a client that has its key.
type server struct {
	url    string
	client *http.Client
	cmd    *exec.Cmd
	began  time.Time
}

func (b *bench) serve(dir string) (*server, error) {
	cmd := b.command(dir, servePages+" --listen 127.0.0.1:0")
	cmd.Stderr = b.log
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	forgetOwnPeak()
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	greeting, _ := bufio.NewReader(stdout).ReadString('\n') // without it, every request fails
	_, key, _ := strings.Cut(regexp.MustCompile(`key=\w+`).FindString(greeting), "=")
	return &server{
		url: regexp.MustCompile(`http://[\d.:]+`).FindString(greeting), client: &http.Client{Transport: bearer(key)}, cmd: cmd, began: began,
	}, nil
}

// stop ends the server, and returns what it took.
func (s *server) stop() (usage, error) {
	err := s.cmd.Process.Kill()
	_ = s.cmd.Wait() // it was killed
	return usageOf(s.cmd.ProcessState, s.began), err
}

// bearer sends the server's key with every request.
type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(request)
}

func bodyOf(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Request.URL, response.Status)
	}
	return io.ReadAll(response.Body)
}
