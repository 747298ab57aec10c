package doctor

import (
	"fmt"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var skewJoin = &Rule{
	ID: "skew-join",
	Sign: "In a join's stage, one task reads and runs over three times as much as the median task, and the stage waits for it. " +
		"All rows of a key go to one task, so more cores do not help.",
	Remedy: "Broadcast the small side. Let adaptive execution split the partition; the finding says why it did not. " +
		"Join the hot key apart from the rest. Salt the key.",
	check: checkTasks, explains: skewSymptoms,
	find: func(r *run) (found []*Finding) {
		for _, k := range r.skews {
			if k.inJoin() && !k.onNull() {
				found = append(found, r.skewedJoin(k))
			}
		}
		return found
	},
}

func (r *run) skewedJoin(k *skew) *Finding {
	f := k.report(r, "the join")
	if k.consumer == nil {
		f.fix("Find the hot key with `countByKey` on a sample, then broadcast the small side or join that key apart.")
		return f
	}
	join, side := k.consumer, k.side()
	other := join.Inputs[1-side].Skip(plan.Sort, plan.Project)
	large, small, on := variable(k.exchange, "large"), variable(other, "small"), joinOn(k.keys())
	if large == small {
		large, small = "large", "small"
	}
	if other.Kind == plan.Exchange && other.Bytes() < 4*r.broadcastLimit() && canBroadcast(join, 1-side) {
		f.fix("Broadcast the other side, which is %s: `%s.join(F.broadcast(%s), %s%s)`", units.Bytes(other.Bytes()), large, small, on, how(join, side))
	}
	r.adaptiveSkewJoin(f, k)
	k.findKey(f, large)
	if k.heavy == nil && keepsNulls(join, side) {
		f.fix("This outer join shuffles NULL keys too, all to one task. If the hot key is NULL, join only the other rows and union those back.")
		if k.costly {
			r.dropShuffle(f, k.exchange, units.Ratio(k.rows, k.stage.Sum[eventlog.ShuffleReadRecords])/2)
		}
	}
	hot := "hot"
	if k.heavy != nil {
		hot = fmt.Sprintf("%q", heavyKey(k.heavy, 0))
	}
	f.fix("Join the hot key apart, by broadcast, and union it with the rest: `%s.where(%s).join(F.broadcast(%s.where(%s)), %s%s)`",
		large, hot, small, hot, on, how(join, side))
	f.fix("Salt: give `%s` the column `(F.rand() * %d).cast(\"int\")`, give `%s` every value with `F.explode(F.sequence(F.lit(0), F.lit(%d)))`, and join on it too.",
		large, r.salts(k), small, r.salts(k)-1)
	return f
}

func (r *run) salts(k *skew) int { return min(64, max(8, 2*r.replay.Slots(k.stage))) }

// side is the input of the join that the skewed exchange feeds: 0 or 1.
func (k *skew) side() int {
	op := k.exchange
	for op.Parent != k.consumer {
		op = op.Parent
	}
	if k.consumer.Inputs[0] == op {
		return 0
	}
	return 1
}

// keepsNulls reports whether a side's rows reach the join even when their key is NULL.
func keepsNulls(join *plan.Op, side int) bool {
	kind := join.JoinType()
	return kind == "FullOuter" || side == 0 && (kind == "LeftOuter" || kind == "LeftAnti") || side == 1 && kind == "RightOuter"
}

// how is the third argument of DataFrame.join, when it is called on the given side.
func how(join *plan.Op, side int) string {
	switch kind := join.JoinType(); {
	case kind == "LeftOuter" && side == 0, kind == "RightOuter" && side == 1:
		return `, "left"`
	case kind == "LeftOuter", kind == "RightOuter":
		return `, "right"`
	case kind == "FullOuter", kind == "LeftSemi", kind == "LeftAnti":
		return fmt.Sprintf(", %q", strings.ToLower(strings.TrimPrefix(strings.TrimSuffix(kind, "Outer"), "Left")))
	}
	return ""
}

// adaptiveSkewJoin says why adaptive execution left the partition whole, and how to change that.
func (r *run) adaptiveSkewJoin(f *Finding, k *skew) {
	const prefix = "spark.sql.adaptive."
	join := k.consumer
	q := join.Query
	threshold := r.Size(q, prefix+"skewJoin.skewedPartitionThresholdInBytes", 1, 256*mib)
	factor := r.Number(q, prefix+"skewJoin.skewedPartitionFactor", 5)
	piece := max(1, k.bytes/int64(2*r.replay.Slots(k.stage))/mib)
	switch {
	case !k.costly || !r.vonk && !r.AtLeast(3, 0):
	case !r.adaptive(q):
		f.set("Turn on adaptive execution, which splits skewed partitions", prefix+"enabled", true)
	case !r.Enabled(q, prefix+"skewJoin.enabled", true):
		f.set("Let adaptive execution split skewed partitions", prefix+"skewJoin.enabled", true)
	case r.vonk && r.Setting(q, prefix+"skewJoin.skewedPartitionThresholdInBytes") == "":
	case !canBroadcast(join, 1-k.side()): // the sides that can be split are those opposite one that can be copied
		f.note("Adaptive execution cannot split this side of a %s join.", join.JoinType())
	case k.bytes <= threshold:
		f.note("Adaptive execution splits only partitions over %s, and this one is %s.", units.Bytes(threshold), units.Bytes(k.bytes))
		f.try(prefix+"skewJoin.skewedPartitionThresholdInBytes", fmt.Sprintf("%dm", max(1, k.bytes/4/mib)))
		advisory := ""
		if r.Size(q, prefix+"advisoryPartitionSizeInBytes", 1, 64*mib) > piece*mib {
			f.try(prefix+"advisoryPartitionSizeInBytes", fmt.Sprintf("%dm", piece))
			advisory = fmt.Sprintf(" --conf %sadvisoryPartitionSizeInBytes=%dm", prefix, piece)
		}
		f.fix("Have adaptive execution split it: `--conf %sskewJoin.skewedPartitionThresholdInBytes=%dm%s`", prefix, max(1, k.bytes/4/mib), advisory)
	case float64(k.bytes) <= factor*float64(k.usualBytes):
		f.set(fmt.Sprintf("Adaptive execution splits only partitions %g times the median; lower that", factor), prefix+"skewJoin.skewedPartitionFactor", 2)
	case k.exchange.Requested():
		f.fix("Remove the `repartition` before the join: adaptive execution does not split partitions that were asked for.")
	case strings.Contains(join.Text, "skew=true"):
		f.set("Adaptive execution split the partition, but into large pieces", prefix+"advisoryPartitionSizeInBytes", fmt.Sprintf("%dm", min(piece, 32)))
	case r.AtLeast(3, 3) && !r.Enabled(q, prefix+"forceOptimizeSkewedJoin", false):
		f.set("Adaptive execution leaves skew alone when splitting it would add a shuffle; overrule that", prefix+"forceOptimizeSkewedJoin", true)
	}
}
