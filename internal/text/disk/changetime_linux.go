package disk

import (
	"io/fs"
	"syscall"
)

// changeTime returns when a file was last written or moved, which no program can set.
func changeTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano()
	}
	return 0
}
