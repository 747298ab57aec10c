package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var smallFilesWrite = &Rule{
	ID: "small-files-write",
	Sign: "A write makes hundreds or thousands of files of under a megabyte, usually because every task writes into every partition folder. " +
		"It is slow now, and so is every later read.",
	Remedy: "Repartition by the partition column before writing. Without one, coalesce. If the folders themselves are tiny, partition by something coarser.",
	check:  checkShuffle, explains: []string{"too-many-partitions", "driver-idle", "too-few-partitions", "gc-pressure"},
	find: findSmallFilesWrite,
}

var partitionColumns = regexp.MustCompile(`, (?:true|false), \[([^\]]*#[^\]]*)\]`)

func findSmallFilesWrite(r *run) (found []*Finding) {
	for _, write := range r.plans.Ops {
		if write.Kind != plan.Write {
			continue
		}
		files := write.Metric("number of written files")
		bytes := write.Metric("written output")
		folders := write.Metric("number of dynamic part")
		if files < manyFiles || bytes/files > mib || len(write.Stages()) == 0 {
			continue
		}
		// One file for each partition of a needed shuffle is too-many-partitions, seen from its end.
		needed := func(op *plan.Op) bool { return op.Kind == plan.Exchange && !op.Requested() }
		if folders == 0 && files <= int64(write.Stages()[0].NumTasks) && slices.ContainsFunc(write.Fragment.Ops, needed) && r.tinyTasks(write.Stages()[0]) != nil {
			continue
		}
		var columns []string
		if match := partitionColumns.FindStringSubmatch(write.Text); match != nil {
			columns = columnNames(plan.Split(match[1], ", "))
		}

		f, enough := r.atOp(write), max(folders, filesFor(bytes))
		switch {
		case folders > 0 && files >= 3*enough:
			f.fix("Bring each folder's rows together first: `df.repartition(%s).write.partitionBy(%[1]s)`", arguments(columns))
		case folders >= 2*manyFiles && bytes/folders < mib/8:
			enough = folders / 10
			f.fix("Partition by something coarser than %s, or not at all, and sort by it instead: `sortWithinPartitions(%[1]s)`", arguments(columns))
		case folders == 0 && files >= 3*enough:
			f.fix("Write fewer: `df.repartition(%d).write`, in place of any larger `repartition`.", max(enough, int64(min(r.cores, 8))))
		default:
			continue
		}
		if limit := r.Number(write.Query, "spark.sql.files.maxRecordsPerFile", 0); limit > 0 {
			f.set("Lift the limit of "+units.Of(limit, "row")+" a file", "spark.sql.files.maxRecordsPerFile", 0)
		}
		f.subject = write.Table()
		f.say("%s is written as %s of %s on average.", named(write, "The output"), units.Of(files, "file"), units.Bytes(bytes/files))
		if folders > 0 {
			f.note("%s write into %s.", units.Of(write.Stages()[0].NumTasks, "task"), units.Of(folders, "partition folder"))
		}
		f.note("%s, to write %s.", r.took(write.Stages()...), units.Bytes(bytes))
		const mostPerFile = 50
		spare := 1 - units.Ratio(enough, files)
		f.trim(float64(files-enough)*mostPerFile*r.slowness, 0.85*spare, write.Stages()...)
		f.driver = float64(write.Metric("job commit time")) * spare
		found = append(found, f)
	}
	return found
}
