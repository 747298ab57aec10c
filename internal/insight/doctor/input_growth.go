package doctor

// InputGrowth takes two runs to see, so package compare reports it.
var InputGrowth = &Rule{
	ID:      "input-growth",
	Sign:    "In `vonk compare` only: a stage has the same plan in both runs, reads more in the second, and is slower in proportion.",
	Fix:     "Check upstream first for a backfill, duplicates or a lost filter. If the growth is real, add cores or process only new data.",
	Picture: StagePicture,
}
