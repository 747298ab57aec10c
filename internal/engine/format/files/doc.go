// Package files makes tables and sinks out of files, whatever their format. A ReadFormat or a WriteFormat handles single files,
// and this package does the rest.
//
// A key is a partition column, whose value is in the name of a folder, as in year=2020. The stored columns are those in the
// files. A root is a path that a table was opened with, and a split is a range of one file's bytes.
//
//	open    roots -> list the files -> find the keys from their paths -> infer the schema
//	scan    prune folders and buckets -> FileIndex -> cut into splits -> pack into tasks -> ReadFormat.Open
//	write   route each row to its folder and bucket -> WriteFormat.Create -> commit through package staging
//
// A table format such as Delta fills in a Table with its own FileIndex, and commits the files of an Output itself.
package files
