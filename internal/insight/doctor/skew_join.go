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
	Sign: "In a join's stage, one task has over three times the data and the duration of the median task, and the stage waits for it. " +
		"All rows of a key go to one task, so more cores do not help.",
	Fix: "Broadcast the small side. Let adaptive execution split the partition; the finding says why it did not. " +
		"Join the hot key's rows separately. Salt the key. Only a side whose unmatched rows are dropped may be broadcast or copied.",
	Picture:  HistogramPicture,
	check:    checkTasks,
	explains: skewSymptoms,
	find:     findSkewJoin,
}

func findSkewJoin(r *run) (found []*Finding) {
	for _, k := range r.skews {
		if k.inJoin() && !k.isOnNull() {
			found = append(found, r.describeSkewedJoin(k))
		}
	}
	return found
}

func (r *run) describeSkewedJoin(k *skew) *Finding {
	const (
		broadcastAllowance = 4   // against skew, a larger broadcast than usual pays
		chanceOfNull       = 0.5 // the log does not say whether the hot key is NULL, whose rows need no shuffle
	)
	f := k.newFinding(r, "the join")
	if k.consumer == nil {
		f.addFix("Find the hot key with `countByKey` on a sample, then broadcast the small side or join that key separately.")
		return f
	}
	side := k.side()
	join := newJoinCode(k.consumer, side)

	// A side can be copied, to every task or for every salt, only if its unmatched rows are not kept.
	canCopyOther := canBroadcast(join.Op, opposite(side))
	other := join.Inputs[opposite(side)].Skip(plan.Sort, plan.Project)
	if canCopyOther && other.Kind == plan.Exchange && other.Bytes() < broadcastAllowance*r.broadcastLimit() {
		f.addFix("Broadcast the other side, which is %s: %s", units.Bytes(other.Bytes()), join.withBroadcast(opposite(side)))
	}
	if k.costly && (r.engine.AdaptiveByDefault || r.AtLeast(3, 0)) {
		r.addAdaptiveSkewFix(f, k)
	}
	k.addFindKeyFix(f, join.frames[side])
	if k.heavy == nil && join.keepsUnmatched(side) && join.keys != nil {
		f.addFix("This outer join shuffles NULL keys too, all to one task. " +
			"If the hot key is NULL, join only the other rows and union the NULL rows back.")
		if k.costly {
			r.cutShuffle(f, k.exchange, chanceOfNull*units.Ratio(k.rows, k.stage.Sum[eventlog.ShuffleReadRecords]))
		}
	}

	switch {
	case !join.isWritable():
	case canCopyOther:
		k.addSeparateJoinFix(f, join, side)
		addSaltFix(f, join, side, r.saltCount(k))
	case join.onlyFilters():
		addDistinctKeysFix(f, join)
	default:
		addSplitOuterJoinFix(f, join, side)
	}
	return f
}

func (k *skew) addSeparateJoinFix(f *Finding, join joinCode, side int) {
	if join.keys == nil {
		f.addFix("Split both sides into the rows of the hot key and all others, NULL keys included. " +
			"Join the first pair by broadcast and the second as now, and union the results.")
		return
	}
	isHot := fmt.Sprintf("(F.col(%q) == HOT_KEY)", join.keys[0])
	if k.heavy != nil {
		isHot = fmt.Sprintf("F.expr(%q)", keyCondition(k.heavy, 0))
	}
	large, small := join.frames[side], join.frames[opposite(side)]
	hotRows := join.call(side, large+".where(hot)", "F.broadcast("+small+".where(hot))")
	otherRows := join.call(side, large+".where(~hot)", small+".where(~hot)")
	f.addFix("Join the hot key's rows separately, by broadcast. With `hot = %s.eqNullSafe(True)`, that is `%s.union(%s)`",
		isHot, hotRows, otherRows)
}

func addSaltFix(f *Finding, join joinCode, side, salts int) {
	large, small := join.frames[side], join.frames[opposite(side)]
	oneSalt := randomSalt(salts)
	everySalt := fmt.Sprintf("F.explode(F.sequence(F.lit(0), F.lit(%d)))", salts-1)
	if join.keys == nil {
		f.addFix("Salt the key: give `%s` the column `%s`, give `%s` the column `%s`, and add their equality to the join's condition.",
			large, oneSalt, small, everySalt)
		return
	}
	salted := func(frame, salt string) string { return fmt.Sprintf(`%s.withColumn("_salt", %s)`, frame, salt) }
	f.addFix("Salt the key: `%s.drop(\"_salt\")`", join.call(side, salted(large, oneSalt), salted(small, everySalt), "_salt"))
}

// addDistinctKeysFix is for a semi or anti join whose right side is skewed.
func addDistinctKeysFix(f *Finding, join joinCode) {
	const advice = "This join only asks whether `%s` has a match, so drop its duplicates first"
	left, right := join.frames[leftSide], join.frames[rightSide]
	if join.keys == nil {
		f.addFix(advice+": select the columns that the condition uses, and call `distinct()`.", right)
		return
	}
	f.addFix(advice+": `%s`", right, join.call(leftSide, left, join.distinctKeys(rightSide)))
}

// addSplitOuterJoinFix is for an outer join that keeps the rows of the side that is not skewed.
func addSplitOuterJoinFix(f *Finding, join joinCode, side int) {
	const advice = "Copies of `%s` would add rows to this outer join. Make it an inner join, which can be broadcast or salted, " +
		"and add the rows without a match"
	kept := join.frames[opposite(side)]
	if join.keys == nil || join.keepsUnmatched(side) {
		f.addFix(advice+", which `\"anti\"` joins find.", kept)
		return
	}
	matched := fmt.Sprintf("%s.join(%s, %s)", join.frames[leftSide], join.frames[rightSide], join.on())
	unmatched := fmt.Sprintf(`%s.join(%s, %s, "anti")`, kept, join.distinctKeys(side), join.on())
	f.addFix(advice+": `%s.unionByName(%s, allowMissingColumns=True)`", kept, matched, unmatched)
}

// addAdaptiveSkewFix says why adaptive execution did not split the partition, and how to change that.
func (r *run) addAdaptiveSkewFix(f *Finding, k *skew) {
	const (
		enabledKey   = "spark.sql.adaptive.skewJoin.enabled"
		thresholdKey = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes"
		factorKey    = "spark.sql.adaptive.skewJoin.skewedPartitionFactor"
		forceKey     = "spark.sql.adaptive.forceOptimizeSkewedJoin"

		defaultThreshold, defaultFactor, defaultPieceSize = 256 * mib, 5, 64 * mib

		lowerFactor     = 2 // under skewFactor, so that it covers any skew that is reported
		thresholdMargin = 4 // the partition is still split on a day with a quarter of the data
	)
	join := k.consumer
	q := join.Query
	threshold := r.Size(q, thresholdKey, 1, defaultThreshold)
	factor := r.Number(q, factorKey, defaultFactor)
	pieceSize := max(1, k.bytes/int64(tasksPerCore*r.replay.Slots(k.stage))/mib) * mib

	switch {
	case !r.isAdaptive(q):
		f.addSetting("Turn on adaptive execution, which splits skewed partitions", adaptiveKey, true)
	case !r.Enabled(q, enabledKey, true):
		f.addSetting("Let adaptive execution split skewed partitions", enabledKey, true)
	case r.engine.ChoosesThresholds && r.Setting(q, thresholdKey) == "": // no setting would do better
	case !canBroadcast(join, opposite(k.side())): // a side can be split only if the other can be copied
		f.addEvidence("Adaptive execution cannot split this side of a %s join.", join.JoinType())
	case k.bytes <= threshold:
		f.addEvidence("Adaptive execution splits only partitions over %s, but this one is %s.",
			units.Bytes(threshold), units.Bytes(k.bytes))
		lowerThreshold := megabytes(k.bytes / thresholdMargin)
		flags := "--conf " + thresholdKey + "=" + lowerThreshold
		f.recordSetting(thresholdKey, lowerThreshold)
		if r.Size(q, advisorySizeKey, 1, defaultPieceSize) > pieceSize {
			flags += " --conf " + advisorySizeKey + "=" + megabytes(pieceSize)
			f.recordSetting(advisorySizeKey, megabytes(pieceSize))
		}
		f.addFix("Make adaptive execution split it: `%s`", flags)
	case float64(k.bytes) <= factor*float64(k.medianBytes):
		advice := fmt.Sprintf("Adaptive execution splits only partitions over %g times the median; lower that", factor)
		f.addSetting(advice, factorKey, lowerFactor)
	case k.exchange.Requested():
		f.addFix("Remove the `repartition` before the join: adaptive execution does not split partitions that you asked for.")
	case strings.Contains(join.Text, "skew=true"):
		smallerPieces := megabytes(min(pieceSize, defaultPieceSize/2))
		f.addSetting("Adaptive execution split the partition, but into large pieces", advisorySizeKey, smallerPieces)
	case r.AtLeast(3, 3) && !r.Enabled(q, forceKey, false):
		f.addSetting("Adaptive execution does not split a partition when that would add a shuffle; force it to", forceKey, true)
	}
}
