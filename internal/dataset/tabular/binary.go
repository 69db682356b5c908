package tabular

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// The formats that are not text.
const (
	XLSX    = "xlsx"
	Parquet = "parquet"
)

// IsBinary reports whether a format's files are not text.
func IsBinary(format string) bool { return format == XLSX || format == Parquet }

// CheckSheet refuses a sheet's name for a format that has none.
func CheckSheet(format, sheet string) error {
	if sheet != "" && format != XLSX {
		return fmt.Errorf("a %s file has no sheets: name one only for a workbook", format)
	}
	return nil
}

// MayHaveColumn is false if a binary file surely has no column of the name. It reads only the first rows.
func MayHaveColumn(r io.Reader, options Options, name string) (bool, error) {
	if options.Format != XLSX {
		for record, err := range Read(r, options) {
			return Index(record.Names, name) >= 0, err
		}
		return false, nil
	}
	book, err := openWorkbook(r)
	if err != nil {
		return false, err
	}
	defer book.Close()
	sheet, err := book.chooseSheet(options)
	if err != nil || sheet == "" {
		return false, err
	}
	rows, err := book.sample(sheet, options.HeaderRow)
	return slices.ContainsFunc(rows, func(row sampledRow) bool { return Index(row.cells, name) >= 0 }), err
}

// maxPiped bounds a binary file that is not on disk, and so must be held in memory.
const maxPiped = 256 << 20

// onDisk returns r and its size if it is a regular file, and else nil.
func onDisk(r io.Reader) (*os.File, int64) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info.Size()
		}
	}
	return nil, 0
}

// seekable gives access to any part of r, as a format that ends with its index needs.
func seekable(r io.Reader) (*io.SectionReader, error) {
	if file, size := onDisk(r); file != nil {
		return io.NewSectionReader(file, 0, size), nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxPiped+1))
	if len(data) > maxPiped {
		err = fmt.Errorf("the stream is over the limit of %d MiB: save it as a file", maxPiped>>20)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// recovering turns a panic into an error. The libraries of both binary formats panic on some damaged files.
func recovering(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

const (
	clockLayout  = "15:04:05.999999999"
	momentLayout = time.DateOnly + " " + clockLayout
)

// localMoment writes a time that has no zone. Spreadsheets and data frames keep a date as its midnight.
func localMoment(t time.Time) string {
	if t.Equal(t.Truncate(24 * time.Hour)) {
		return t.Format(time.DateOnly)
	}
	return t.Format(momentLayout)
}
