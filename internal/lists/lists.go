// Package lists has what the standard package slices lacks.
package lists

// Map returns f of each element, in order. The result is never nil.
func Map[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, element := range list {
		out[i] = f(element)
	}
	return out
}
