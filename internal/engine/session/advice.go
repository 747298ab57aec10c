package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"vonk/internal/engine/catalog"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/textual"
)

var advises = conf.Declare("spark.vonk.files.warnOfMisreads", "true", conf.Bool, "Warns when the beginning of a CSV or JSON file looks misread.")

// maxAdvice is the most warnings about one table.
const maxAdvice = 5

// advise warns, once in an application, of what looks misread in the largest file of a table.
func (h *Host) advise(ctx context.Context, table source.Table) {
	t, ok := table.(*files.Table)
	if !ok || len(t.Files) == 0 || !advises.In(t.Spec.Conf) {
		return
	}
	format, ok := t.Codec.(textual.Adviser)
	if !ok {
		return
	}
	if _, done := h.advised.LoadOrStore(t.Identity(), true); done {
		return
	}
	file := slices.MaxFunc(t.Files, func(a, b *files.File) int { return cmp.Compare(a.Size, b.Size) })
	advice := format.Advise(ctx, file, t.Stored)
	for _, text := range advice[:min(len(advice), maxAdvice)] {
		_, _ = fmt.Fprintf(cmp.Or[io.Writer](h.Warnings, os.Stderr), "vonk: warning: %q: %s.\n", file.Path, text)
	}
}

// adviseRepair warns, once in an application, that a table leaves out folders that look like its partitions.
func (h *Host) adviseRepair(t *catalog.Table) {
	if len(t.Unlisted) == 0 {
		return
	}
	if _, done := h.advised.LoadOrStore(t.ID, true); !done {
		_, _ = fmt.Fprintf(cmp.Or[io.Writer](h.Warnings, os.Stderr),
			"vonk: warning: as in Spark, %s leaves out the folders that were there before it, such as %q. MSCK REPAIR TABLE adds them.\n", t.ID, t.Unlisted[0])
	}
}
