package session

import "hash/maphash"

// Pins remembers the DataFrames that a client has recently analyzed or run. Spark Connect keeps their analyzed plans, and
// with those the seeds that expr("uuid()") and similar functions drew. So such a DataFrame has the same values wherever it is used again.
type Pins struct{ salts recent[int64, maphash.Seed] }

// Add pins a DataFrame, unless it is pinned already.
func (p *Pins) Add(planID int64) { p.salts.add(planID, maphash.MakeSeed()) }

// Salt returns what the seeds of a DataFrame are made from, if it is pinned.
func (p *Pins) Salt(planID int64) (salt maphash.Seed, pinned bool) { return p.salts.get(planID) }
