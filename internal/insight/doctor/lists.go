package doctor

import (
	"slices"

	"vonk/internal/insight/app"
)

// keepIf returns a new list of the items that pass a test.
func keepIf[T any](list []T, passes func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !passes(item) })
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return keepIf(list, func(item T) bool {
		isNew := !seen[item]
		seen[item] = true
		return isNew
	})
}

// groupBy groups items in the order that their keys first appear.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if at, ok := index[key]; ok {
			groups[at] = append(groups[at], item)
		} else {
			index[key] = len(groups)
			groups = append(groups, []T{item})
		}
	}
	return groups
}

func median(sorted []int64) int64 { return app.Quantile(sorted, 0.5) }
