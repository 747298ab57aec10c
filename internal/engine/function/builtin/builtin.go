// Package builtin links every family of functions into the registry. Import it for that effect.
package builtin
