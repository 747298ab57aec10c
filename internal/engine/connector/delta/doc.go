// Package delta reads and writes Delta Lake tables, following the Delta transaction log protocol.
//
// A table is Parquet files and a log, _delta_log, of numbered commits. Each commit is lines of JSON, called
// actions, that add and remove files or change the table's metadata. A checkpoint holds the sum of all commits
// up to its own. A snapshot is the log replayed up to one version:
//
//	00000000000000000000.json   protocol, metaData, add a     version 0: a
//	00000000000000000001.json   add b                         version 1: a, b
//	00000000000000000002.json   remove a, add c               version 2: b, c; a is a tombstone
//
// A read lists the log (tableLog), loads a snapshot, and gives its live files to package files as a fileIndex.
//
// A write starts from a snapshot, its base, and plans the protocol and metadata that it will leave, its target. It puts
// new files in the table's folder, where no reader looks at them, and then creates the next commit if that does not exist.
// If another commit wins that version, the write checks it for conflicts, advances its base and tries again.
//
// As in package files, the keys are the partition columns.
package delta
