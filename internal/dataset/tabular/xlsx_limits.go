package tabular

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxWorkbook bounds a workbook's size when it is unpacked.
const maxWorkbook = 1 << 30

var errLongCell = fmt.Errorf("a cell is over the limit of %d MiB: shorten it", MaxRecord>>20)

// checkSizes refuses a workbook that is past a limit before any of it is held in memory.
// The zip package fails a part that is larger than its header says.
func checkSizes(archive *zip.Reader) error {
	var size uint64
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, maxWorkbook+1)
		if size > maxWorkbook {
			return errors.New("the workbook is over the limit of 1 GiB unpacked: save the sheet as CSV UTF-8")
		}
	}
	for _, part := range archive.File {
		if part.UncompressedSize64 > MaxRecord && strings.HasSuffix(part.Name, ".xml") && hasLongText(part) {
			return errLongCell
		}
	}
	return nil
}

// hasLongText reports whether a part goes on for more than a record may without a tag.
// A part that is damaged is left to whoever reads it.
func hasLongText(part *zip.File) bool {
	content, err := part.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	buffer, sinceTag := make([]byte, 64<<10), 0
	for err == nil && sinceTag <= MaxRecord {
		var n int
		n, err = io.ReadFull(content, buffer)
		sinceTag += n
		if tag := bytes.LastIndexByte(buffer[:n], '<'); tag >= 0 {
			sinceTag = n - tag
		}
	}
	return sinceTag > MaxRecord
}
