package command

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// appendsTo reports whether a statement adds rows to the table that has its name.
func (r runner) appendsTo(old *catalog.Table, create *ast.CreateTable, folder string) (bool, error) {
	if old == nil || create.Mode != ast.Append || old.Kind == catalog.View {
		return false, nil
	}
	if !r.IsLeftOver(old.String()) {
		return true, nil
	}
	location, err := r.givenLocation(create, folder)
	if err != nil {
		return false, err
	}
	if location == "" && old.Kind == catalog.External {
		return true, nil // Only the catalog knows where the rows go.
	}
	if cmp.Or(location, storage.Join(folder, old.Name)) != old.Location {
		return false, nil
	}
	gone, err := r.hasLostItsData(old)
	return !gone && err == nil, err
}

// appendTo is saveAsTable in mode append, to a table that exists.
func (r runner) appendTo(t *catalog.Table, create *ast.CreateTable, folder string) error {
	if err := r.checkAppendLayout(t, create, folder); err != nil {
		return err
	}
	rows, err := r.bind(create.Query)
	if err != nil {
		return err
	}
	if t.OwnsDefinition() { // Its sink checks the columns and the layout.
		w := writeTo(t, rows, table.Append)
		w.addOptions(withoutPath(create.Options))
		w.spec.PartitionBy = create.PartitionBy
		w.spec.BucketBy = create.BucketBy
		return r.writeTable(t, w)
	}
	if len(rows.Output()) != len(t.Schema.Fields) {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1161",
			"The table %s has %d columns, but the data to append has %d.", t.ID, len(t.Schema.Fields), len(rows.Output()))
	}
	return r.insertInto(t, &ast.Insert{ByName: true, FromWriter: true, Options: create.Options, Query: &ast.Resolved{Plan: rows}})
}

// checkAppendLayout refuses an append that gives another format, location, partitioning or bucketing than the table has.
func (r runner) checkAppendLayout(t *catalog.Table, create *ast.CreateTable, folder string) error {
	location, err := r.givenLocation(create, folder)
	if err != nil {
		return err
	}
	agree := func(given, actual []string) bool {
		return len(given) == 0 || slices.EqualFunc(given, actual, strings.EqualFold)
	}
	hasOtherBucketCount := create.Buckets != 0 && create.Buckets != t.Buckets
	switch {
	case create.Format != "" && r.format(create.Format) != t.Format:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1160", "The format of the table %s is %s, not %s.", t.ID, t.Format, create.Format)
	case t.OwnsDefinition():
		return nil
	case location != "" && location != t.Location:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1160",
			"The table %s is at %s, not %s.", t.ID, storage.Qualified(t.Location), location)
	case !agree(create.PartitionBy, t.PartitionBy):
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1163",
			"The table %s is partitioned by %q, not by %q.", t.ID, t.PartitionBy, create.PartitionBy)
	case hasOtherBucketCount, !agree(create.BucketBy, t.BucketBy), !agree(create.SortBy, t.SortBy):
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1164",
			"The table %s has %d buckets by %q, sorted by %q, but the write asks for different ones.",
			t.ID, t.Buckets, t.BucketBy, t.SortBy)
	}
	return nil
}
