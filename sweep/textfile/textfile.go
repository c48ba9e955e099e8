// Package textfile reads a file as people and their editors save it.
package textfile

import (
	"bytes"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text as UTF-8 with no byte order mark. It refuses more than limit bytes.
func Read(from io.Reader, limit int) ([]byte, error) {
	text := transform.NewReader(from, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(text, int64(limit)+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("larger than the limit of %s", humanize.IBytes(uint64(limit)))
	}
	return data, err
}

// Line returns the number of the line that an offset is in.
func Line(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
