package model

import (
	"bytes"
	"compress/zlib"
	"io"
	"regexp"
	"strconv"
)

const (
	// tokensPerPage is what Claude reads for a page, as text and as an image.
	// Other providers charge less.
	tokensPerPage = 2300
	// A file whose pages cannot be counted is taken to have one for each
	// bytesPerPage. No provider takes more than mostPages.
	bytesPerPage, mostPages = 4 << 10, 1000
	// mostInflated bounds the bytes unpacked from one file.
	mostInflated = 32 << 20
)

var (
	pdfPage      = regexp.MustCompile(`/Type\s*/Page\b`)
	pdfPageCount = regexp.MustCompile(`/Type\s*/Pages\b[^>]*?/Count\s+(\d+)`)
)

// pdfPages estimates the pages of a PDF for a reservation, and errs on the high
// side. Most files keep their pages in compressed object streams.
func pdfPages(content []byte) int64 {
	var pages, declared int64
	count := func(objects []byte) {
		pages += int64(len(pdfPage.FindAllIndex(objects, mostPages)))
		for _, match := range pdfPageCount.FindAllSubmatch(objects, mostPages) {
			n, _ := strconv.ParseInt(string(match[1]), 10, 64) // too large a number gives the largest
			declared = max(declared, n)
		}
	}
	count(content)
	for rest, room := content, int64(mostInflated); room > 0; {
		_, rest, _ = bytes.Cut(rest, []byte("/ObjStm"))
		var found bool
		_, rest, found = bytes.Cut(rest, []byte("stream"))
		if !found {
			break
		}
		rest = bytes.TrimLeft(rest, "\r\n")
		if stream, err := zlib.NewReader(bytes.NewReader(rest)); err == nil {
			objects, _ := io.ReadAll(io.LimitReader(stream, room)) // what a damaged stream gave still counts
			room -= max(int64(len(objects)), bytesPerPage)
			count(objects)
		}
	}
	pages = max(pages, declared)
	if pages == 0 {
		pages = 1 + int64(len(content))/bytesPerPage
	}
	return min(pages, mostPages)
}
