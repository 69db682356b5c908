package ingest

import (
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
)

// Digests remembers the digests of files for as long as they are untouched. The zero
// value is ready to use, and it is safe for concurrent use.
type Digests struct {
	// known holds a knownDigest for each folder and source.
	known sync.Map
}

type knownDigest struct {
	digest evidence.ID
	file   fs.FileInfo
}

// coarsestClock is how far apart two writes may be and still have one time, on FAT.
const coarsestClock = 2 * time.Second

// Of returns [Source.Digest]. A nil Digests reads the file every time.
func (d *Digests) Of(dir string, source Source) (evidence.ID, error) {
	return d.at(time.Now(), dir, source)
}

func (d *Digests) at(now time.Time, dir string, source Source) (evidence.ID, error) {
	file, err := os.Stat(disk.Resolve(dir, source.Path))
	if d == nil || err != nil || now.Sub(disk.LastChanged(file)) < coarsestClock {
		return source.Digest(dir)
	}
	key := evidence.Hash("source in a folder", []any{dir, source})
	if known, found := d.known.Load(key); found && disk.IsUntouched(known.(knownDigest).file, file) {
		return known.(knownDigest).digest, nil
	}
	digest, attaches, err := source.digest(dir)
	// Attached files can change while the file that names them does not.
	if err == nil && !attaches {
		d.known.Store(key, knownDigest{digest, file})
	}
	return digest, err
}
