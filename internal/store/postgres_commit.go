package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// committer commits each group of writes exactly once, whatever becomes of the
// connection.
//
// Every transaction first takes the store's write lock, which workers share and
// others hold alone. Two workers may still want the same new rows in opposite
// orders. Then one steps back before the server would call it a deadlock, and
// tries again alone.
type committer struct {
	server *Server
	shared bool
	// The server keeps the serial of each writer's last commit, which tells
	// whether a commit that got no answer took place.
	name   string
	serial int64
}

func newCommitter(server *Server, shared bool) committer {
	return committer{server: server, shared: shared, name: rand.Text()}
}

// commit has transact put a transaction around writes, as often as it takes.
func (c *committer) commit(transact func(func(*Tx) error) error, writes func(*Tx) error) error {
	c.serial++
	alone, inDoubt := !c.shared, false
	for {
		err := transact(func(tx *Tx) error {
			if err := c.enter(tx, alone); err != nil {
				return err
			}
			// Being alone, this transaction has outwaited the one in doubt.
			if inDoubt {
				var done int
				err := tx.Get(`SELECT 1 FROM live_commits WHERE writer = $1 AND serial = $2`, c.name, c.serial).Scan(&done)
				if !errors.Is(err, ErrNotFound) {
					return err
				}
			}
			return errors.Join(tx.Exec(`
				INSERT INTO live_commits (writer, serial) VALUES ($1, $2)
				ON CONFLICT (writer) DO UPDATE SET serial = excluded.serial`, c.name, c.serial), writes(tx))
		})
		const lockTimeout, deadlock = "55P03", "40P01"
		switch code := sqlState(err); {
		case !alone && (code == lockTimeout || code == deadlock):
			alone = true
		case c.server.waitOut(context.Background(), err):
			alone, inDoubt = true, true
		default:
			return err
		}
	}
}

func (c *committer) enter(tx *Tx, alone bool) error {
	key := c.server.key("write")
	if alone {
		return tx.Exec(`SELECT pg_advisory_xact_lock($1)`, key)
	}
	return errors.Join(tx.Exec(`SELECT pg_advisory_xact_lock_shared($1)`, key), tx.Exec(`SET LOCAL lock_timeout = '500ms'`))
}

func (c *committer) close() {
	if c.serial == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = c.server.write.ExecContext(ctx, `DELETE FROM live_commits WHERE writer = $1`, c.name) // a row left behind does no harm
}
