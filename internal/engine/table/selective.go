package table

// Selective is a Transactional sink that can tell which changes to a table matter to its query.
type Selective interface {
	Transactional
	// Scans gives the Filters and Prune of one scan of a table. It is called after Reads and before Begin, for
	// all of the query's scans or for none, and then the query may read anything.
	Scans(Table, Request)
}
