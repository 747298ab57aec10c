// Package table is the contract between the engine and everything that it reads or writes.
//
// A session finds a Provider by the name of a format, and everything else follows from it:
//
//	Provider.Open(Ref)       -> Table -> Scan(Request) -> Scan.Open(partition) -> Reader
//	Provider.Sink(WriteSpec) -> Sink  -> Begin         -> Write.Open(task)     -> Writer, and then Write.Commit
//
// Opening happens during analysis, Scan and Begin just before the stage runs, and the rest in tasks.
//
// What only some formats can do is a small interface of its own, which callers test for instead of the format's name:
//
//	a Provider may be SelfDescribing, a ConditionalWriter, a StringParser or an Exporter
//	a Table may be Refreshable, Versioned, a FileLister or an Adviser
//	a Sink may be Transactional or Selective
package table
