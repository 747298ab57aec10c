package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var smallFilesWrite = &Rule{
	ID: "small-files-write",
	Sign: "A write makes hundreds or thousands of files of under a megabyte, " +
		"usually because every task writes into every partition folder. The write is slow, and so is every later read.",
	Fix: "Repartition by the partition column before writing. Without one, coalesce. " +
		"If the folders themselves are tiny, partition by something coarser.",
	Picture:      PlanPicture,
	DelaysDriver: true,
	check:        checkShuffle,
	explains:     []*Rule{tooManyPartitions, driverIdle, tooFewPartitions, gcPressure},
	find:         findSmallFilesWrite,
}

func findSmallFilesWrite(r *run) (found []*Finding) {
	for write := range r.plans.Of(plan.Write) {
		if f := r.smallFilesOf(write); f != nil {
			found = append(found, f)
		}
	}
	return found
}

func (r *run) smallFilesOf(write *plan.Op) *Finding {
	const (
		maxMillisPerFile = 50 // to create and commit a file on an object store
		maxSavedShare    = 0.85
		recordLimitKey   = "spark.sql.files.maxRecordsPerFile"
	)
	files := write.Metric("number of written files")
	bytes := write.Metric("written output")
	folders := write.Metric("number of dynamic part")
	if !areManySmallFiles(files, bytes) {
		return nil
	}
	// One file for each partition of a required shuffle is reported as too-many-partitions.
	stage := write.Stages()[0]
	filePerTask := folders == 0 && files <= int64(stage.NumTasks)
	if filePerTask && slices.ContainsFunc(write.Fragment.Ops, isRequiredExchange) && r.hasTinyTasks(stage) {
		return nil
	}

	f := r.newFindingAt(write)
	filesAfterFix := r.addFewerFilesFix(f, write, files, bytes, folders)
	if len(f.Fixes) == 0 {
		return nil
	}
	if limit := r.Number(write.Query, recordLimitKey, 0); limit > 0 {
		f.addSetting("Remove the limit of "+units.Of(limit, "row")+" per file", recordLimitKey, 0)
	}

	f.subject = write.Table()
	f.summarize("%s is written as %s of %s on average.", quoteTable(write, "The output"), units.Of(files, "file"), units.Bytes(bytes/files))
	if folders > 0 {
		f.addEvidence("%s write into %s.", units.Of(stage.NumTasks, "task"), units.Of(folders, "partition folder"))
	}
	f.addEvidence("%s, to write %s.", r.describeTime(write.Stages()...), units.Bytes(bytes))

	excessShare := 1 - units.Ratio(filesAfterFix, files)
	f.cutTime(float64(files-filesAfterFix)*maxMillisPerFile*r.hostSlowdown, maxSavedShare*excessShare, write.Stages()...)
	f.driverMillis = float64(write.Metric("job commit time")) * excessShare
	return f
}

var partitionColumns = regexp.MustCompile(`, (?:true|false), \[([^\]]*#[^\]]*)\]`)

// addFewerFilesFix adds a fix if one would help, and returns how many files it would leave.
func (r *run) addFewerFilesFix(f *Finding, write *plan.Op, files, bytes, folders int64) int64 {
	const (
		minReduction = 3             // a smaller one does not pay for the shuffle
		manyFolders  = 2 * manyFiles // more than a year of days
		tinyFolder   = 128 * kib
		coarsening   = 10 // as from days to months, or nearly
	)
	var columns []string
	if match := partitionColumns.FindStringSubmatch(write.Text); match != nil {
		columns = columnNames(plan.Split(match[1], ", "))
	}
	needed := max(folders, idealFileCount(bytes))
	switch {
	case folders > 0 && files >= minReduction*needed:
		f.addFix("Bring each folder's rows together first: `df.repartition(%s).write.partitionBy(%[1]s)`", arguments(columns))
	case folders >= manyFolders && bytes/folders < tinyFolder:
		f.addFix("Partition by something coarser than %s, or not at all, and sort by it instead: `sortWithinPartitions(%[1]s)`",
			arguments(columns))
		return folders / coarsening
	case folders == 0 && files >= minReduction*needed:
		f.addFix("Write fewer files: `df.repartition(%d).write`, instead of any larger `repartition`.", r.writerCount(needed))
	}
	return needed
}
