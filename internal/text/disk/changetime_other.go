//go:build !linux && !darwin

package disk

import "io/fs"

// changeTime is 0 where only the time of a file's last write is known.
func changeTime(fs.FileInfo) int64 { return 0 }
