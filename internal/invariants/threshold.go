package invariants

// Threshold returns tuned in a release build, and small when the checks are compiled in. It is for a size at which code
// takes another path with the same result, so that tests with a few rows reach the paths that are meant for millions:
//
//	var parallelRows = invariants.Threshold(1<<16, 16)
//
// The compiler works the value out. Where it is read for each row, call Threshold there, which gives a constant.
func Threshold(tuned, small int) int {
	if Enabled {
		return small
	}
	return tuned
}
