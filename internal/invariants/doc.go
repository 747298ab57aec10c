// Package invariants switches on self-checks that cost too much for a release. Build or test with -tags invariants.
package invariants
