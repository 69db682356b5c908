package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"
)

// Folder is where a project keeps its bulk evidence.
const Folder = ".assay"

// readers bounds the idle connections that read, each with its own cache.
const readers = 16

// OpenSQLite opens the store in a project's folder, making it if need be.
func OpenSQLite(ctx context.Context, projectDir string) (*Store, error) {
	// FULL makes a commit survive a power cut, and group commit makes it cheap.
	return openSQLite(ctx, projectDir, "synchronous(FULL)")
}

func openSQLite(ctx context.Context, projectDir, durability string) (*Store, error) {
	dir, err := filepath.Abs(filepath.Join(projectDir, Folder))
	if err == nil {
		err = MakeFolder(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the store's folder: %w", err)
	}
	b := &sqliteBackend{dir: dir, path: filepath.Join(dir, "assay.db"), turns: make(chan struct{}, min(runtime.GOMAXPROCS(0)+1, readers))}
	// Another process may hold the write lock for as long as a large import's last step.
	const wait = "busy_timeout(60000)"
	if b.read, err = b.connect(wait, "query_only(1)", "cache_size(-2000)"); err != nil {
		return nil, err
	}
	// Deleted text is overwritten, so that what is forgotten is gone.
	b.write, err = b.connect(wait, durability, "secure_delete(1)", "cache_size(-4000)")
	if err != nil {
		return nil, errors.Join(err, b.read.Close())
	}
	b.read.SetMaxIdleConns(readers)
	if err := b.create(ctx); err != nil {
		return nil, errors.Join(b.explain(err), b.close())
	}
	if err := b.readWithoutWriting(ctx); err != nil {
		return nil, errors.Join(err, b.write.Close())
	}
	return open(ctx, b)
}

// readWithoutWriting copes with a folder that cannot be written, where SQLite
// cannot make the log that even a reader needs. With no log there, nobody has the
// store open and the file is whole. Writes go on failing.
func (b *sqliteBackend) readWithoutWriting(ctx context.Context) (err error) {
	if _, err := os.Stat(b.path + "-wal"); err == nil || !isReadOnly(b.read.QueryRowContext(ctx, "PRAGMA schema_version").Scan(new(int))) {
		return nil
	}
	if err := b.read.Close(); err != nil {
		return err
	}
	b.read, err = sql.Open("sqlite", b.address(url.Values{"immutable": {"1"}}))
	return err
}

func isReadOnly(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains([]int{sqlitecodes.SQLITE_READONLY, sqlitecodes.SQLITE_CANTOPEN, sqlitecodes.SQLITE_PERM}, failure.Code()&0xff)
}

// OpenScratch opens an empty store in a temporary folder, which remove closes and deletes.
func OpenScratch(ctx context.Context) (s *Store, remove func(), err error) {
	dir, err := os.MkdirTemp("", "assay-")
	if err != nil {
		return nil, nil, err
	}
	if s, err = openSQLite(ctx, dir, "synchronous(OFF)"); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, func() { _, _ = s.Close(), os.RemoveAll(dir) }, nil
}

// MakeFolder makes the store's folder, which keeps itself out of git.
func MakeFolder(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "locks")); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(dir, "locks"), 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

type sqliteBackend struct {
	dir, path   string
	read, write *sql.DB
	turns       chan struct{}
}

func (b *sqliteBackend) connect(pragmas ...string) (*sql.DB, error) {
	// On macOS a plain fsync leaves data in the drive's cache. A reader needs this too,
	// since the last connection to close moves the log into the file.
	pragmas = append(pragmas, "fullfsync(1)", "checkpoint_fullfsync(1)")
	return sql.Open("sqlite", b.address(url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}))
}

func (b *sqliteBackend) address(options url.Values) string {
	path := filepath.ToSlash(b.path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive letter
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

// create sets what must be set before a new file's first table. Changing the
// journal mode does not wait for other connections, hence the lock.
func (b *sqliteBackend) create(ctx context.Context) error {
	if info, err := os.Stat(b.path); err == nil && info.Size() > 0 {
		return nil
	}
	lock := flock.New(filepath.Join(b.dir, "locks", "create"))
	if err := lock.Lock(); err != nil {
		return err
	}
	_, err := b.write.ExecContext(ctx, "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
	return errors.Join(err, lock.Close())
}

func (b *sqliteBackend) pools() (read, write *sql.DB) { return b.read, b.write }

func (b *sqliteBackend) rowReads() chan struct{} { return b.turns }

var sqliteDialect = dialect{
	goose: goose.DialectSQLite3,
	// A deferred transaction that reads and then writes fails at once when busy.
	begin: "BEGIN IMMEDIATE",
	ddl: strings.NewReplacer(
		"{row_id}", "INTEGER PRIMARY KEY",
		"{row_ref}", "INTEGER PRIMARY KEY",
		"{blob}", "BLOB",
		"{clustered}", "WITHOUT ROWID",
	),
}

func (b *sqliteBackend) dialect() dialect { return sqliteDialect }

func (b *sqliteBackend) lock(ctx context.Context, name string) (func(), error) {
	// The short wait outlasts a reader that only looks whether the lock is held.
	waiting, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	lock := flock.New(filepath.Join(b.dir, "locks", name))
	held, err := lock.TryLockContext(waiting, 10*time.Millisecond)
	switch {
	case held:
		return func() { _ = lock.Close() }, nil // the lock ends with the process anyway
	case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		return nil, ErrLocked
	default:
		return nil, err
	}
}

func (b *sqliteBackend) explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	var advice string
	switch failure.Code() & 0xff {
	case sqlitecodes.SQLITE_FULL, sqlitecodes.SQLITE_IOERR:
		advice = "the disk is full or failing. Free some space and run the command again; what was stored before is safe"
	case sqlitecodes.SQLITE_READONLY, sqlitecodes.SQLITE_CANTOPEN, sqlitecodes.SQLITE_PERM:
		advice = "it cannot be written. Make its folder writable, or copy the project to one that is"
	case sqlitecodes.SQLITE_CORRUPT, sqlitecodes.SQLITE_NOTADB:
		advice = "it is damaged. Restore it from a backup, or move it away to start an empty store"
	case sqlitecodes.SQLITE_BUSY:
		advice = "another program has been writing to it for over a minute. Try again when that ends"
	default:
		return fmt.Errorf("store %s: %w", b.path, err)
	}
	return fmt.Errorf("store %s: %s (%w)", b.path, advice, err)
}

func (b *sqliteBackend) close() error { return errors.Join(b.read.Close(), b.write.Close()) }
