package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
)

// VerifyChecksums is Parquet's own setting. Spark leaves it off, and reads damaged pages without a word.
const VerifyChecksums = "parquet.page.verify-checksum.enabled"

var (
	errChecksum = errors.New("a page does not match its checksum")

	warnings io.Writer = os.Stderr
)

// checksums says what a page that does not match its checksum leads to. If the user has not said,
// another writer's file gives the values that Spark reads, and a warning; one of ours fails.
type checksums struct {
	chosen, verified bool
	warned           sync.Map // by path
}

func (c *checksums) configure(options files.Options, settings conf.Conf) (err error) {
	text := parquetSetting(options, settings, VerifyChecksums)
	c.chosen = text != ""
	c.verified, err = files.Option(files.Options{VerifyChecksums: cmp.Or(text, "true")}, VerifyChecksums, conf.Bool, true)
	return err
}

func (f *file) verify(p *page, data []byte) error {
	c := f.checksums
	if !p.hasCRC || !c.verified || crc32.ChecksumIEEE(data) == p.crc {
		return nil
	}
	if c.chosen || f.ours {
		return errChecksum
	}
	path := f.handle.Entry().Path
	if _, done := c.warned.LoadOrStore(path, true); !done {
		_, _ = fmt.Fprintf(warnings, "vonk: warning: %q: %v, so some values may be wrong; to fail instead, set the option %s to true.\n", path, errChecksum, VerifyChecksums)
	}
	return nil
}
