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
		"Join the hot key apart from the rest. Salt the key. Only a side whose unmatched rows are dropped may be broadcast or copied.",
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
	side := k.side()
	join := newJoinCode(k.consumer, side)
	other := join.Inputs[1-side].Skip(plan.Sort, plan.Project)
	// A side can be copied, to every task or for every salt, only if its unmatched rows are not kept.
	canCopy := canBroadcast(join.Op, 1-side)
	if other.Kind == plan.Exchange && other.Bytes() < 4*r.broadcastLimit() && canCopy {
		f.fix("Broadcast the other side, which is %s: %s", units.Bytes(other.Bytes()), join.broadcasting(1-side))
	}
	r.adaptiveSkewJoin(f, k)
	k.findKey(f, join.frames[side])
	if k.heavy == nil && join.keepsUnmatched(side) && join.keys != nil {
		f.fix("This outer join shuffles NULL keys too, all to one task. If the hot key is NULL, join only the other rows and union those back.")
		if k.costly {
			r.dropShuffle(f, k.exchange, units.Ratio(k.rows, k.stage.Sum[eventlog.ShuffleReadRecords])/2)
		}
	}
	switch {
	case !join.isWritable():
	case canCopy:
		k.joinHotKeyApart(f, join, side)
		saltJoin(f, join, side, r.salts(k))
	case join.onlyFilters():
		reduceRightSide(f, join)
	default:
		splitOuterJoin(f, join, side)
	}
	return f
}

func (k *skew) joinHotKeyApart(f *Finding, join joinCode, side int) {
	if join.keys == nil {
		f.fix("Split both sides into the rows of the hot key and all others, NULL keys included. " +
			"Join the first pair by broadcast and the second as now, and union the results.")
		return
	}
	isHot := fmt.Sprintf("(F.col(%q) == HOT_KEY)", join.keys[0])
	if k.heavy != nil {
		isHot = fmt.Sprintf("F.expr(%q)", heavyKey(k.heavy, 0))
	}
	large, small := join.frames[side], join.frames[1-side]
	f.fix("Join the hot key apart, by broadcast. With `hot = %s.eqNullSafe(True)`, that is `%s.union(%s)`", isHot,
		join.of(side, large+".where(hot)", "F.broadcast("+small+".where(hot))"), join.of(side, large+".where(~hot)", small+".where(~hot)"))
}

func saltJoin(f *Finding, join joinCode, side, salts int) {
	large, small := join.frames[side], join.frames[1-side]
	oneSalt := fmt.Sprintf(`(F.rand() * %d).cast("int")`, salts)
	everySalt := fmt.Sprintf("F.explode(F.sequence(F.lit(0), F.lit(%d)))", salts-1)
	if join.keys == nil {
		f.fix("Salt: give `%s` the column `%s`, give `%s` the column `%s`, and add their equality to the join's condition.",
			large, oneSalt, small, everySalt)
		return
	}
	salted := func(frame, salt string) string { return fmt.Sprintf(`%s.withColumn("_salt", %s)`, frame, salt) }
	f.fix("Salt the key: `%s.drop(\"_salt\")`", join.of(side, salted(large, oneSalt), salted(small, everySalt), "_salt"))
}

func reduceRightSide(f *Finding, join joinCode) {
	const why = "This join only asks whether `%s` has a match, so drop its repeats first"
	if join.keys == nil {
		f.fix(why+": select the columns that the condition uses, and call `distinct()`.", join.frames[1])
		return
	}
	f.fix(why+": `%s`", join.frames[1], join.of(0, join.frames[0], distinctKeys(join, 1)))
}

func distinctKeys(join joinCode, side int) string {
	return fmt.Sprintf("%s.select(%s).distinct()", join.frames[side], arguments(join.keys))
}

// splitOuterJoin is for an outer join that keeps the rows of the side that is not skewed.
func splitOuterJoin(f *Finding, join joinCode, side int) {
	const how = "Copies of `%s` would add rows to this outer join. Make it an inner join, which can be broadcast or salted, " +
		"and add the rows without a match"
	kept := join.frames[1-side]
	if join.keys == nil || join.keepsUnmatched(side) {
		f.fix(how+", which `\"anti\"` joins find.", kept)
		return
	}
	f.fix(how+": `%s.join(%s, %s).unionByName(%[1]s.join(%[5]s, %[4]s, \"anti\"), allowMissingColumns=True)`",
		kept, join.frames[0], join.frames[1], join.on(), distinctKeys(join, side))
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

// adaptiveSkewJoin says why adaptive execution left the partition whole, and how to change that.
func (r *run) adaptiveSkewJoin(f *Finding, k *skew) {
	const prefix = "spark.sql.adaptive."
	join := k.consumer
	q := join.Query
	threshold := r.Size(q, prefix+"skewJoin.skewedPartitionThresholdInBytes", 1, 256*mib)
	factor := r.Number(q, prefix+"skewJoin.skewedPartitionFactor", 5)
	piece := max(1, k.bytes/int64(2*r.replay.Slots(k.stage))/mib)
	switch {
	case !k.costly || (!r.vonk && !r.AtLeast(3, 0)):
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
