package doctor

// inputGrowth takes two runs to see, so package compare reports it.
var inputGrowth = &Rule{
	ID:     "input-growth",
	Sign:   "In `vonk compare` only: a stage has the same plan in both runs, reads more in the second, and is slower in step with that.",
	Remedy: "Look upstream first: a backfill, duplicates or a lost filter. If the growth is real, add cores or process only what is new.",
}
