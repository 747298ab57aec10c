// Package parquet reads Parquet files straight into vectors, and writes them.
//
// # Vocabulary
//
// A file is row groups and then a footer. The schema in the footer is a tree of nodes, and a row group has a chunk for each leaf
// of it. A chunk is pages, of which the first may be a dictionary. A page holds entries. An entry has a definition level, which
// says how much of the path to the leaf is not NULL, a repetition level, which says at what depth of lists it begins something
// new, and a value if it is defined all the way. For an optional array of optional integers:
//
//	rows    [1, NULL]   NULL   []   [2]
//	rep      0  1       0      0     0
//	def      3  2       0      1     3
//	values   1                       2
//
// # Reading
//
// A Reader prunes row groups and pages by their statistics, and then works only on demand:
//
//	Reader.Column ─▶ field (lists and structs, from levels) ─▶ column (one leaf) ─▶ page ─▶ file
//
// A page is not fetched or decompressed unless a wanted row lies in it. PLAIN values are handed on where they lie,
// and dictionary indexes as dictionary vectors, so most values are never copied.
//
// # Writing
//
//	writer ─▶ shredder (vectors to entries) ─▶ chunkWriter (entries to pages, one for each leaf) ─▶ file
package parquet
