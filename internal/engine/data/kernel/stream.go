package kernel

// ScalarStream computes a Scalar over all the rows of a task. It is pushed their arguments, and emits one column with
// a result for each row, in order. It chooses when, and in batches of which size.
type ScalarStream interface {
	Stream
	// Flush emits all the results that can be had without more input.
	Flush() error
}
