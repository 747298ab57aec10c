package files

import (
	"cmp"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

const (
	// tasksPerCore is how finely a large scan is cut unless the user says otherwise, so that the cores
	// finish together even if filters make some parts much cheaper than others.
	tasksPerCore = 4
	// minOpenCostsPerTask keeps those extra tasks large enough that opening a file is the smaller part of their work.
	minOpenCostsPerTask = 2
)

// splitBySize cuts files into splits, and packs those into partitions. If the user has set a size or a number of
// partitions, they are the same as Spark's. Otherwise the splits of a file are equal. With a target of 128 MB:
//
//	a file of 300 MB    as Spark: 128, 128, 44    equal: 100, 100, 100
func (t *Table) splitBySize(files []*File, req table.Request) [][]Split {
	c := req.Conf
	cost := openCost.In(c)
	size := TotalSize(files)
	likeSpark := conf.MaxPartitionBytes.IsSet(c) || minPartitions.IsSet(c) || openCost.IsSet(c)

	tasks := int64(max(req.Cores, 1))
	if minPartitions.IsSet(c) {
		tasks = int64(minPartitions.In(c))
	} else if !likeSpark && tasks > 1 {
		affordable := size / (minOpenCostsPerTask * cost * tasks)
		tasks *= min(max(affordable, 1), tasksPerCore)
	}
	bytesPerTask := (size + cost*int64(len(files))) / tasks
	target := max(min(conf.MaxPartitionBytes.In(c), max(cost, bytesPerTask)), 1)

	var splits []Split
	if likeSpark {
		splits = t.cut(files, target, false)
		slices.SortStableFunc(splits, func(a, b Split) int { return cmp.Compare(b.Length, a.Length) })
	} else {
		largestFirst := slices.SortedStableFunc(slices.Values(files), func(a, b *File) int { return cmp.Compare(b.Size, a.Size) })
		splits = t.cut(largestFirst, target, true)
	}

	partitions := pack(splits, target, cost)
	if limit := int64(maxPartitions.In(c)); int64(len(partitions)) > limit {
		partitions = pack(splits, ceilDiv(size+cost*int64(len(splits)), limit), cost)
	}
	return partitions
}

func ceilDiv(x, y int64) int64 { return (x + y - 1) / y }

// cut divides each file that can be split into ranges of at most target bytes.
func (t *Table) cut(files []*File, target int64, equally bool) (splits []Split) {
	for _, file := range files {
		step := target
		var grain int64
		if !t.Format.Splittable(file) {
			step = file.Size
		} else if equally && file.Size > target {
			step = ceilDiv(file.Size, ceilDiv(file.Size, target))
			grain = step / 2
		}
		for start := int64(0); start < file.Size; start += step {
			splits = append(splits, Split{File: file, Start: start, Length: min(step, file.Size-start), Grain: grain})
		}
	}
	return splits
}

// pack fills one partition after another up to target bytes. Each split counts cost bytes more than it has.
func pack(splits []Split, target, cost int64) [][]Split {
	var partitions [][]Split
	var first int
	var filled int64
	for i, split := range splits {
		if i > first && filled+split.Length > target {
			partitions = append(partitions, splits[first:i])
			first = i
			filled = 0
		}
		filled += split.Length + cost
	}
	if first < len(splits) {
		partitions = append(partitions, splits[first:])
	}
	return partitions
}

// splitByBucket makes a partition of each bucket's files.
func (t *Table) splitByBucket(files []*File) ([][]Split, error) {
	partitions := make([][]Split, t.buckets)
	for _, file := range files {
		bucket, known := t.bucketOf(file)
		if !known {
			return nil, sparkerr.Spark.New("INVALID_BUCKET_FILE",
				"Invalid bucket file: the name of %s does not say which of the table's %d buckets it holds.", URI(file.Path), t.buckets)
		}
		partitions[bucket] = append(partitions[bucket], Split{File: file, Length: file.Size})
	}
	return partitions, nil
}
