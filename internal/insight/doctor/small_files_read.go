package doctor

import (
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var smallFilesRead = &Rule{
	ID: "small-files-read",
	Sign: "A scan reads hundreds or thousands of files of under a megabyte. " +
		"Listing and opening them costs more than reading their rows.",
	Fix:          "Compact the files once, and make the job that writes them write fewer.",
	Picture:      PlanPicture,
	DelaysDriver: true,
	check:        checkInput,
	explains:     []*Rule{tooManyPartitions, driverIdle, noFilterPushdown},
	find:         findSmallFilesRead,
}

// manyFiles is what a write after a shuffle makes by default. Fewer files cost little, however small.
const manyFiles = 200

func areManySmallFiles(files, bytes int64) bool { return files >= manyFiles && bytes/files <= mib }

// idealFileCount is how many files hold that many bytes well.
func idealFileCount(bytes int64) int64 { return bytes/idealPartitionBytes + 1 }

// writerCount is how many tasks should write at least that many files: small data too is written on several cores.
func (r *run) writerCount(files int64) int64 {
	const maxExtraWriters = 8
	return max(files, int64(min(r.cores, maxExtraWriters)))
}

func findSmallFilesRead(r *run) (found []*Finding) {
	const (
		maxMillisPerFile = 30    // to open a file on an object store
		millisPerByte    = 40e-6 // to decode and process rows, which the fix does not save
		maxSavedShare    = 0.9
		filesPerFolder   = 4 // with fewer, it is the partitioning that makes the files small
	)
	counted := map[*app.Stage]bool{}
	for scan := range r.plans.Of(plan.Scan) {
		files, bytes := scan.Metric(plan.FilesRead), scan.Metric(plan.BytesRead)
		if bytes == 0 || !areManySmallFiles(files, bytes) {
			continue
		}

		f := r.newFindingAt(scan)
		f.subject = scan.Table()
		f.summarize("%s is read from %s of %s on average.",
			quoteTable(scan, "The input"), units.Of(files, "file"), units.Bytes(bytes/files))
		f.addEvidence("%s, for only %s.", r.describeTime(scan.Stages()...), units.Bytes(bytes))
		overhead := taskMillis(scan.Stages()) - r.engineCost(float64(bytes)*millisPerByte)
		f.cutTime(min(float64(files)*maxMillisPerFile*r.hostSlowdown, overhead), maxSavedShare, scan.Stages()...)
		r.addListingTime(f, scan, counted)

		// The log lacks the reader's options, and shows a Delta table as its Parquet files.
		f.addFix("Compact `%s` once, and use the copy. Read it as the job does, with the same format and options, "+
			"and then `.repartition(%d).write`", scan.Location(), r.writerCount(idealFileCount(bytes)))
		if partitions := scan.Metric(plan.PartitionsRead); partitions > files/filesPerFolder {
			f.addFix("Partition the table by something coarser: its %s hold %s each.",
				units.Of(partitions, "partition"), units.Bytes(bytes/partitions))
		} else {
			f.addFix("Make the job that writes them `repartition` first, or write less often.")
		}
		found = append(found, f)
	}
	return found
}

// addListingTime adds what the files cost before the scan, in stages that are not yet counted and in the driver.
func (r *run) addListingTime(f *Finding, scan *plan.Op, counted map[*app.Stage]bool) {
	const (
		remainingShare       = 0.05 // a few files still have to be listed
		listingMillisPerFile = 1
		listingShare         = 0.5 // the driver also plans in that time
	)
	stages := keepIf(r.listingStages(scan), func(s *app.Stage) bool { return !counted[s] })
	start := scan.Query.Start
	for _, s := range stages {
		counted[s] = true
		start = min(start, s.FirstLaunch)
	}
	if len(stages) > 0 {
		f.addEvidence("Before that, listing the files and inferring their schema takes %s.", units.Millis(r.duration(stages...)))
		f.scaleTime(remainingShare, stages...)
		f.stages = append(f.stages, stages...)
	}

	idle := r.idle.Within(r.idle.Around(start-1).Start, scan.Stages()[0].FirstLaunch)
	f.driverMillis = listingShare * float64(min(idle, scan.Metric(plan.FilesRead)*listingMillisPerFile))
}

// listingStages returns the stages just before a scan's query that listed its files or read them for their schema.
func (r *run) listingStages(scan *plan.Op) []*app.Stage {
	const lookBack = 6 // earlier stages are more likely those of another table
	at := max(0, slices.Index(r.stagesRun, scan.Stages()[0]))
	return keepIf(r.stagesRun[max(0, at-lookBack):at], func(s *app.Stage) bool { return listsFiles(s) || infersSchema(s) })
}

func listsFiles(s *app.Stage) bool {
	return s.Job != nil && strings.HasPrefix(s.Job.Properties["spark.job.description"], "Listing leaf files")
}

var textReader = regexp.MustCompile(`^(csv|json|load|xml) at `)

func infersSchema(s *app.Stage) bool {
	return s.Query() == nil && textReader.MatchString(s.Name) && hasRDD(s, "FileScanRDD")
}
