package files

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// tasksPerCore is how finely a large scan is cut when the user has not said, so that the cores
// finish together even if filters make some parts much cheaper than others.
const tasksPerCore = 4

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context, req table.Request) (*table.Scan, error) {
	files, folders, err := t.prune(ctx, req)
	if err != nil {
		return nil, err
	}
	var partitions [][]Split
	if req.ByBucket {
		if partitions, err = t.byBucket(files); err != nil {
			return nil, err
		}
	} else {
		partitions = t.divide(files, req)
	}
	shared, err := t.newScan(req)
	if err != nil {
		return nil, err
	}
	return &table.Scan{
		Partitions: len(partitions), Files: int64(len(files)), Bytes: TotalSize(files), Folders: folders,
		Open: func(task *table.Task, partition int) (table.Reader, error) {
			return &reader{scan: shared, task: task, splits: partitions[partition]}, nil
		},
	}, nil
}

// scan is what the readers of a request share.
type scan struct {
	table    *Table
	read     *Read
	columns  []place
	metadata *types.Type // the wanted fields of the hidden column; nil if it is not wanted

	ignoreMissing, ignoreCorrupt bool
}

// place is where a wanted column comes from.
type place struct {
	key        int // among the table's keys, or -1
	stored     int // otherwise in read.Schema; for the hidden column, that of RowIndex if it is wanted
	isMetadata bool
}

func (t *Table) newScan(req table.Request) (*scan, error) {
	s := &scan{table: t, read: &Read{Stored: t.Stored, Conf: req.Conf}}
	var wanted []types.Field
	metadataName := t.metadataName()
	for _, field := range req.Schema.Fields {
		if what := t.Columns.UnsupportedIn(types.Struct(field)); what != "" {
			return nil, sparkerr.Unsupported("%s, which the column `%s` has. Leave the column out or, if the files are not a Delta table, "+
				"give a schema with the plain type that it is stored as", what, field.Name)
		}
		at := place{key: t.keyIndex(field.Name), stored: len(wanted), isMetadata: field.Name == metadataName}
		s.columns = append(s.columns, at)
		switch {
		case at.isMetadata:
			s.metadata = field.Type
			if slices.ContainsFunc(field.Type.Fields, func(f types.Field) bool { return f.Name == rowIndexName }) {
				wanted = append(wanted, RowIndex)
			}
		case at.key < 0:
			wanted = append(wanted, field)
		}
	}
	s.read.Schema = types.Struct(wanted...)
	for _, filter := range req.Filters {
		if t.Pushes(filter) && !t.readsMetadata(filter) {
			s.read.Filters = append(s.read.Filters, filter)
		}
	}
	var errs [2]error
	s.ignoreMissing, errs[0] = Option(t.Spec.Options, "ignoreMissingFiles", conf.Bool, IgnoreMissing.In(req.Conf))
	s.ignoreCorrupt, errs[1] = Option(t.Spec.Options, "ignoreCorruptFiles", conf.Bool, IgnoreCorrupt.In(req.Conf))
	return s, errors.Join(errs[:]...)
}

// prune returns the files that a request needs, and the number of partition folders that they are in.
func (t *Table) prune(ctx context.Context, req table.Request) (files []*File, folders int64, err error) {
	keep := slices.Repeat([]bool{true}, t.Partitions.Len)
	if len(t.Keys) > 0 && len(keep) > 0 {
		if req.Prune != nil {
			rows, err := req.Prune(t.Partitions)
			if err != nil {
				return nil, 0, err
			}
			clear(keep)
			for _, row := range rows {
				keep[row] = true
			}
		}
		for row := range keep {
			keep[row] = keep[row] && MayMatch(req.Filters, func(f table.Filter) Bounds {
				if key := t.keyIndex(f.Path[0]); key >= 0 && (f.Type == nil || f.Type.Equal(t.Keys[key].Type)) {
					return Exactly(t.Partitions.Cols[key].Value(row))
				}
				return Bounds{}
			})
			if keep[row] {
				folders++
			}
		}
	}
	buckets := t.wantedBuckets(req.Filters)
	onData := slices.DeleteFunc(slices.Clone(req.Filters), t.readsMetadata)
	for _, file := range t.Files {
		switch {
		case !keep[file.Partition] || !t.mayHold(file, buckets):
		case len(onData) < len(req.Filters) && !t.metadataMayMatch(file, req.Filters):
		case t.Keep != nil && !t.Keep(file, onData):
		case file.Size > 0:
			files = append(files, file)
		case t.Keep == nil && file.isLocal():
			if filled := recheckEmpty(ctx, file); filled != nil {
				files = append(files, filled)
			}
		}
	}
	return files, folders, nil
}

// recheckEmpty takes a file that was listed as empty, and returns nil unless it has been written since,
// or had content by its .crc file. Its reader then reports that loss.
func recheckEmpty(ctx context.Context, file *File) *File {
	handle, err := file.Store.Open(ctx, file.Path)
	if err != nil {
		return nil
	}
	checked, mismatch := file.Check(ctx, handle)
	if checked != nil {
		handle = checked
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	if mismatch == nil && handle.Entry().Size == 0 {
		return nil
	}
	filled := *file
	filled.Size = max(handle.Entry().Size, 1) // A split has at least one byte.
	return &filled
}

// divide cuts files into splits and packs those into partitions. If the user has set a size or a
// number, the partitions are Spark's.
func (t *Table) divide(files []*File, req table.Request) [][]Split {
	c, cost := req.Conf, openCost.In(req.Conf)
	even := !conf.MaxPartitionBytes.IsSet(c) && !minPartitions.IsSet(c) && !openCost.IsSet(c)
	size := TotalSize(files)
	total := size + cost*int64(len(files))
	tasks := int64(max(req.Cores, 1))
	if minPartitions.IsSet(c) {
		tasks = int64(minPartitions.In(c))
	} else if even && tasks > 1 {
		tasks *= min(max(size/(2*cost*tasks), 1), tasksPerCore)
	}
	target := max(min(conf.MaxPartitionBytes.In(c), max(cost, total/tasks)), 1)

	if even {
		files = slices.Clone(files)
		slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(b.Size, a.Size) })
	}
	var splits []Split
	for _, file := range files {
		step, grain := target, int64(0)
		if !t.Codec.Splittable(file) {
			step = file.Size
		} else if even && file.Size > target {
			pieces := (file.Size + target - 1) / target
			step = (file.Size + pieces - 1) / pieces
			grain = step / 2
		}
		for start := int64(0); start < file.Size; start += step {
			splits = append(splits, Split{File: file, Start: start, Length: min(step, file.Size-start), Grain: grain})
		}
	}
	if !even {
		slices.SortStableFunc(splits, func(a, b Split) int { return cmp.Compare(b.Length, a.Length) })
	}
	partitions := pack(splits, target, cost)
	if most := int64(maxPartitions.In(c)); int64(len(partitions)) > most {
		partitions = pack(splits, (size+cost*int64(len(splits))+most-1)/most, cost)
	}
	return partitions
}

// pack fills one partition after another.
func pack(splits []Split, target, cost int64) [][]Split {
	var partitions [][]Split
	first, filled := 0, int64(0)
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

func (t *Table) byBucket(files []*File) ([][]Split, error) {
	partitions := make([][]Split, t.Spec.Buckets)
	for _, file := range files {
		bucket, known := t.bucketOf(file)
		if !known {
			return nil, sparkerr.Spark.New("INVALID_BUCKET_FILE", "The name of %s does not say which of the table's %d buckets it holds.", URI(file.Path), len(partitions))
		}
		partitions[bucket] = append(partitions[bucket], Split{File: file, Length: file.Size})
	}
	return partitions, nil
}
