package disk

import (
	"bufio"
	"cmp"
	"io"
)

// WriteWith is [WriteFile] for content that a function writes. If that fails, the
// file is left as it was.
func WriteWith(path string, write func(io.Writer) error) error {
	content, pipe := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffer := bufio.NewWriterSize(pipe, 1<<16)
		err := write(buffer)
		if err == nil {
			err = buffer.Flush()
		}
		written <- err
		pipe.CloseWithError(err)
	}()
	err := WriteFrom(path, content)
	content.CloseWithError(err)
	return cmp.Or(<-written, err)
}
