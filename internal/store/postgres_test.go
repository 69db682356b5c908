package store_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

func onServer(t *testing.T) store.Location {
	address, project := testenv.Postgres(t)
	return store.Location{URL: address, Project: project}
}

func openAt(t *testing.T, at store.Location) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { succeed(t, s.Close()) })
	return s
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func putNamedRun(t *testing.T, s *store.Store, name string) store.Run {
	t.Helper()
	run := store.Run{Name: name, State: store.RunOpen}
	succeed(t, s.Write(func(tx *store.Tx) error { return tx.PutRun(&run) }))
	return run
}

// cutter relays connections to a server, and cuts one at its next COMMIT.
type cutter struct {
	armed atomic.Bool
	// deliver says whether the server gets that COMMIT.
	deliver bool
}

func (c *cutter) listen(t *testing.T, server string) string {
	address, err := url.Parse(server)
	succeed(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	t.Cleanup(func() { listener.Close() })
	go func(upstream string) {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go c.relay(client, upstream)
		}
	}(address.Host)
	address.Host = listener.Addr().String()
	return address.String()
}

func (c *cutter) relay(client net.Conn, upstream string) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	defer server.Close()
	var replies sync.WaitGroup
	replies.Go(func() {
		_, _ = io.Copy(client, server)
		_, _ = io.Copy(io.Discard, server)
	})
	for buffer := make([]byte, 1<<16); ; {
		n, err := client.Read(buffer)
		cut := bytes.Contains(buffer[:n], []byte(cutMark)) && c.armed.Swap(false)
		if cut {
			client.Close()
		}
		if !cut || c.deliver {
			_, _ = server.Write(buffer[:n])
		}
		if cut || err != nil {
			// The server hangs up once it has acted on all that it got.
			_ = server.(*net.TCPConn).CloseWrite()
			replies.Wait()
			return
		}
	}
}

// cutMark is an argument of a statement, which travels with its COMMIT.
const cutMark = "cut here"

func TestAnUnansweredCommitCountsOnce(t *testing.T) {
	for name, deliver := range map[string]bool{"it took place": true, "it did not": false} {
		t.Run(name, func(t *testing.T) {
			at, relay := onServer(t), &cutter{deliver: deliver}
			at.URL = relay.listen(t, at.URL)
			s := openAt(t, at)
			run := putNamedRun(t, s, "r1")
			relay.armed.Store(true)
			tries := 0
			succeed(t, s.Write(func(tx *store.Tx) error {
				tries++
				tx.Spend(run.Row, store.Stage{Kind: store.StageApplication}, store.Spending{Usage: evidence.Usage{Calls: 1, Cost: 5}})
				return tx.Exec(`UPDATE runs SET scope = $1`, cutMark)
			}))
			run, err := s.Run(t.Context(), "r1")
			succeed(t, err)
			if want := map[bool]int{true: 1, false: 2}[deliver]; relay.armed.Load() || tries != want || run.Spent.Cost != 5 {
				t.Errorf("spent %d in %d tries, want 5 in %d", run.Spent.Cost, tries, want)
			}
		})
	}
}

func TestWorkersThatWantTheSameRowsBothCommit(t *testing.T) {
	at := onServer(t)
	at.Worker = true
	keys := []evidence.ID{evidence.Hash("key", 0), evidence.Hash("key", 1)}
	stores := []*store.Store{openAt(t, at), openAt(t, at)}
	var workers, halfway sync.WaitGroup
	var rows [2][2]store.Row
	halfway.Add(2)
	for i, s := range stores {
		meet := sync.OnceFunc(func() { halfway.Done(); halfway.Wait() })
		workers.Go(func() {
			err := s.Write(func(tx *store.Tx) (err error) {
				rows[i][i], err = tx.PutGrading(keys[i])
				meet()
				if err == nil {
					rows[i][1-i], err = tx.PutGrading(keys[1-i])
				}
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if rows[0] != rows[1] {
		t.Errorf("the workers got different rows: %v", rows)
	}
}

func TestProjectsOnOneServerShareNeitherRunsNorLocks(t *testing.T) {
	at := onServer(t)
	first, again := openAt(t, at), openAt(t, at)
	at.Project += "-other"
	other := openAt(t, at)

	putNamedRun(t, first, "r1")
	if _, err := other.Run(t.Context(), "r1"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("another project's run: %v", err)
	}
	release, err := first.Lock(t.Context(), "arm")
	succeed(t, err)
	for _, s := range []*store.Store{first, again} {
		if _, err := s.Lock(t.Context(), "arm"); !errors.Is(err, store.ErrLocked) {
			t.Errorf("a lock that is held: %v", err)
		}
	}
	_, err = other.Lock(t.Context(), "arm")
	succeed(t, err)
	release()
	_, err = again.Lock(t.Context(), "arm")
	succeed(t, err)
}

func TestManyCanReadWhileReading(t *testing.T) {
	s := openAt(t, onServer(t))
	const many = 20
	var all, reading sync.WaitGroup
	reading.Add(many)
	for range many {
		all.Go(func() {
			for _, err := range s.Query(t.Context(), `SELECT 1`) {
				reading.Done()
				reading.Wait()
				if err := errors.Join(err, s.Get(t.Context(), `SELECT 2`).Scan(new(int))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

func TestThePasswordIsInNoError(t *testing.T) {
	at := onServer(t)
	server, err := url.Parse(at.URL)
	succeed(t, err)
	for address, want := range map[string]string{
		"postgres://assay:hunter2@" + server.Host + "/postgres":               "refused the user or the password",
		"postgres://assay:hunter2/x@" + server.Host + "/postgres":             "cannot be used",
		"postgres://assay:hunter2%zz@" + server.Host + "/postgres":            "cannot be used",
		"postgres://assay:hunter2@" + server.Host + "/postgres?sslmode=maybe": "cannot be used",
		"mysql://assay:hunter2@" + server.Host + "/postgres":                  "cannot be used",
	} {
		at.URL = address
		_, err := store.Open(t.Context(), at)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestCopyTakesTablesThatItHasNotHeardOf(t *testing.T) {
	first, server, last := openAt(t, store.Location{Dir: t.TempDir()}), openAt(t, onServer(t)), openAt(t, store.Location{Dir: t.TempDir()})
	for _, s := range []*store.Store{first, server, last} {
		blob := map[bool]string{true: "BLOB", false: "BYTEA"}[s != server]
		succeed(t, s.Write(func(tx *store.Tx) error {
			return tx.Exec(`CREATE TABLE later ("order" BOOLEAN NOT NULL, empty ` + blob + ` NOT NULL, body ` + blob + `, absent TEXT)`)
		}))
	}
	const body = "\\x00 \x00\xff"
	succeed(t, first.Write(func(tx *store.Tx) error {
		return tx.Exec(`INSERT INTO later VALUES ($1, $2, $3, NULL)`, true, []byte{}, []byte(body))
	}))
	putNamedRun(t, first, "r1")

	_, err := store.Copy(t.Context(), first, server)
	succeed(t, err)
	if _, err := store.Copy(t.Context(), first, server); !errors.Is(err, store.ErrNotEmpty) {
		t.Errorf("a second copy: %v", err)
	}
	putNamedRun(t, server, "r2") // fails unless the numbering goes on
	copied, err := store.Copy(t.Context(), server, last)
	succeed(t, err)

	var got []byte
	succeed(t, last.Get(t.Context(), `SELECT body FROM later WHERE "order" AND length(empty) = 0 AND absent IS NULL`).Scan(&got))
	if string(got) != body || copied != (store.Copied{Runs: 2, Rows: 3}) {
		t.Errorf("copied %+v, with body %q", copied, got)
	}
}
