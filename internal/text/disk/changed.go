package disk

import (
	"io/fs"
	"os"
	"time"
)

// LastChanged returns when a file was last written or, on Linux and macOS, moved
// into place. An old file that is moved or copied there keeps its time of writing.
func LastChanged(info fs.FileInfo) time.Time {
	return time.Unix(0, max(info.ModTime().UnixNano(), changeTime(info)))
}

// IsUntouched reports whether nothing was done to a file between two looks at it.
// It is false if either is nil.
func IsUntouched(was, now fs.FileInfo) bool {
	return was != nil && now != nil && os.SameFile(was, now) &&
		was.Size() == now.Size() && was.ModTime().Equal(now.ModTime()) && changeTime(was) == changeTime(now)
}
