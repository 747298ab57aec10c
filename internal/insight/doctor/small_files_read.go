package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var smallFilesRead = &Rule{
	ID:     "small-files-read",
	Sign:   "A scan reads hundreds or thousands of files of under a megabyte. Listing and opening them costs more than reading their rows.",
	Remedy: "Compact the files once, and have their writer make fewer.",
	check:  checkInput, explains: []string{"too-many-partitions", "driver-idle", "no-filter-pushdown"},
	find: findSmallFilesRead,
}

const manyFiles = 200

// filesFor is how many files hold that many bytes well.
func filesFor(bytes int64) int64 { return bytes/(128*mib) + 1 }

func findSmallFilesRead(r *run) (found []*Finding) {
	counted := map[*app.Stage]bool{}
	for scan := range r.plans.Of(plan.Scan) {
		files, bytes := scan.Metric(plan.FilesRead), scan.Metric(plan.BytesRead)
		if files < manyFiles || bytes == 0 || bytes/files > mib {
			continue
		}
		f := r.atOp(scan)
		f.subject = scan.Table()
		f.say("%s is read from %s of %s on average.", named(scan, "The input"), units.Of(files, "file"), units.Bytes(bytes/files))
		f.note("%s, for only %s.", r.took(scan.Stages()...), units.Bytes(bytes))
		const mostPerFile, millisPerByte = 30, 40e-6 // to open a file on an object store; to decode and process rows
		opening := min(float64(files)*mostPerFile*r.slowness, taskMillis(scan.Stages())-r.engineCost(float64(bytes)*millisPerByte))
		f.trim(opening, 0.9, scan.Stages()...)

		before := slices.DeleteFunc(r.preparation(scan), func(s *app.Stage) bool { return counted[s] })
		since := scan.Query.Start
		for _, s := range before {
			counted[s], since = true, min(since, s.FirstLaunch)
		}
		if len(before) > 0 {
			f.note("Before that, listing the files and inferring their schema takes %s.", units.Millis(r.span(before...)))
			f.keep(0.05, before...)
			f.stages = append(f.stages, before...)
		}
		const listingPerFile = 1
		f.driver = min(float64(r.idle.Within(r.idle.Around(since-1).Start, scan.Stages()[0].FirstLaunch)), float64(files)*listingPerFile) / 2

		// The log lacks the reader's options, and shows a Delta table as its Parquet files.
		f.fix("Compact `%s` once, and use the copy. Read it as the job does, with the same format and options, "+
			"and then `.repartition(%d).write`",
			scan.Location(), max(filesFor(bytes), int64(min(r.cores, 8))))
		if partitions := scan.Metric(partitionsRead); partitions > files/4 {
			f.fix("Partition the table by something coarser: its %s hold %s each.", units.Of(partitions, "partition"), units.Bytes(bytes/partitions))
		} else {
			f.fix("Have the job that writes them `repartition` first, or write less often.")
		}
		found = append(found, f)
	}
	return found
}

// preparation returns the stages just before a scan's query that listed its files or read them for their schema.
func (r *run) preparation(scan *plan.Op) []*app.Stage {
	const lookBack = 6
	var stages []*app.Stage
	at := slices.Index(r.ran, scan.Stages()[0])
	for _, s := range r.ran[max(0, at-lookBack):max(0, at)] {
		if listsFiles(s) || infersSchema(s) {
			stages = append(stages, s)
		}
	}
	return stages
}

var textReader = regexp.MustCompile(`^(csv|json|load|xml) at `)

func infersSchema(s *app.Stage) bool {
	return s.Query() == nil && textReader.MatchString(s.Name) &&
		slices.ContainsFunc(s.RDDs, func(rdd eventlog.RDDInfo) bool { return rdd.Name == "FileScanRDD" })
}
