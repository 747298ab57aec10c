package session

import (
	"cmp"
	"context"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
	"vonk/internal/engine/warning"
)

var advises = conf.Declare("spark.vonk.files.warnOfMisreads", "true", conf.Bool, "Warns when the beginning of a CSV or JSON file looks misread.")

// maxAdvice is the most warnings about one table.
const maxAdvice = 5

// advise warns, once in a session, of what looks misread in the largest file of a table.
func (h *Host) advise(ctx context.Context, table table.Table) {
	t, ok := table.(*files.Table)
	if !ok || len(t.Files) == 0 || !advises.In(t.Spec.Conf) {
		return
	}
	format, ok := t.Codec.(textual.Adviser)
	if !ok || !warning.IsFirst(ctx, t.Identity()) {
		return
	}
	file := slices.MaxFunc(t.Files, func(a, b *files.File) int { return cmp.Compare(a.Size, b.Size) })
	advice := format.Advise(ctx, file, t.Stored)
	for _, text := range advice[:min(len(advice), maxAdvice)] {
		warning.Issue(ctx, "%q: %s.", file.Path, text)
	}
}
