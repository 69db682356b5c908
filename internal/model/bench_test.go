//go:build unix

package model

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/model/call"
)

const serveVariable = "ASSAY_BENCH_SERVE"

// TestMain turns the test binary into the benchmark's server when asked to, so
// that the server's CPU is not counted as the client's.
func TestMain(m *testing.M) {
	if os.Getenv(serveVariable) == "" {
		os.Exit(m.Run())
	}
	text := strings.Repeat("word ", 100)
	alternatives := strings.Repeat(`,{"token":"other","logprob":-2.345678,"bytes":[111,116,104,101,114]}`, 5)[1:]
	tokens := strings.Repeat(`,{"token":"word ","logprob":-0.123456,"bytes":[119,111,114,100,32],"top_logprobs":[`+alternatives+`]}`, 100)[1:]
	replies := map[string]string{
		"/text/chat/completions":     strings.Replace(okReply, `"ok"`, `"`+text+`"`, 1),
		"/logprobs/chat/completions": withLogprobs(text, `{"content":[`+tokens+`]}`),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, replies[r.URL.Path])
	}))
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startServer(b *testing.B) string {
	server := exec.Command(os.Args[0])
	server.Env = append(os.Environ(), serveVariable+"=1")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		stdin.Close()
		_ = server.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		b.Fatal(err)
	}
	return strings.TrimSpace(address)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkChat reports the client's CPU for a call with a 2 KB prompt and a
// 500-byte reply, from 16 callers. The bare case only posts and reads the bytes.
func BenchmarkChat(b *testing.B) {
	const callers = 16
	address, prompt := startServer(b), strings.Repeat("some words ", 186)
	b.Setenv("BENCH_KEY", "sk-benchmark-0123456789")
	run := func(name string, once func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(max(callers/runtime.GOMAXPROCS(0), 1))
			before := cpuTime()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if err := once(); err != nil {
						b.Error(err)
						return
					}
				}
			})
			b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N), "cpu-µs/op")
		})
	}
	bare := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	run("bare", func() error {
		response, err := bare.Post(address+"/text/chat/completions", "application/json", strings.NewReader(prompt))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.ReadAll(response.Body)
		return err
	})
	for _, name := range []string{"text", "logprobs"} {
		record := "api_key_env: BENCH_KEY, params: {temperature: 0}, price: {input: 1, output: 1}"
		model := open(b, address+"/"+name, record, call.Options{Concurrency: callers})
		run(name, func() error {
			ctx, _ := call.WithMeter(b.Context())
			_, err := model.Chat(ctx, ask(prompt))
			return err
		})
	}
}
