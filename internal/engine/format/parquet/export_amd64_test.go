package parquet

// UsesSnappyKernels is for BenchmarkSnappyQuery, which needs the whole engine and so cannot be in this package.
var UsesSnappyKernels = &usesSnappyKernels
