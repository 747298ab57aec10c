package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/google/uuid"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// Output spreads the rows of one write over new files under a folder. It commits nothing.
type Output struct {
	Store  storage.Store
	Folder string

	Keys   []types.Field // the partition columns
	Stored *types.Type   // the others
	Zone   *calendar.Zone

	format                      Format
	keyCols, storedCols, hashed []int
	buckets                     int
	maxRecords                  int64
	job                         string

	mu      sync.Mutex
	written []*Written
}

// Written is a file that an Output has begun.
type Written struct {
	Path       string // below the output's folder
	Partition  []any  // the values of the keys
	Size, Rows int64
	// Summary is what the encoder's method of that name returned after Close, if it has one.
	Summary any

	hasChecksums bool // in a file beside it
}

// NewOutput checks the columns of a write. The caller then sets Store and Folder.
func NewOutput(spec WriteSpec, format Format) (*Output, error) {
	o := &Output{format: format, buckets: spec.Buckets, job: uuid.NewString()}
	fields := spec.Schema.Fields
	if _, byPosition := format.(Positional); !byPosition {
		if err := checkDistinctNames(fields, spec.Conf); err != nil {
			return nil, err
		}
	}
	isKey := make([]bool, len(fields))
	for _, name := range spec.PartitionBy {
		col := FieldIndex(fields, name, spec.Conf)
		if col < 0 {
			return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1155", "There is no column `%s` to partition by in %s.", name, spec.Schema)
		}
		if FieldIndex(fields[col+1:], name, spec.Conf) >= 0 {
			return nil, sparkerr.Analysis.New(sparkerr.AmbiguousReference, "There are two columns named `%s` to partition by. Rename one.", name)
		}
		if t := fields[col].Type; t.Kind >= types.KindInterval || t.Kind == types.KindNull {
			return nil, sparkerr.Analysis.New("INVALID_PARTITION_COLUMN_DATA_TYPE", "`%s` is of type %q, which cannot name a folder.", name, t.SQL())
		}
		key := fields[col]
		key.Name = name // Spark spells the folders as the writer was told to
		o.keyCols = append(o.keyCols, col)
		o.Keys = append(o.Keys, key)
		isKey[col] = true
	}
	for _, name := range spec.BucketBy {
		col := FieldIndex(fields, name, spec.Conf)
		if col < 0 || isKey[col] {
			return nil, sparkerr.Analysis.New("COLUMN_NOT_DEFINED_IN_TABLE", "The bucket column `%s` must be one of the columns that are no partition column.", name)
		}
		if !fields[col].Type.IsOrderable() {
			return nil, sparkerr.Analysis.New("INVALID_BUCKET_COLUMN_DATA_TYPE", "`%s` is of type %q, which has no hash to bucket by.", name, fields[col].Type.SQL())
		}
		o.hashed = append(o.hashed, col)
	}
	o.Stored = types.Struct()
	for col, field := range fields {
		if !isKey[col] {
			o.storedCols = append(o.storedCols, col)
			o.Stored.Fields = append(o.Stored.Fields, field)
		}
	}
	if len(o.Keys) > 0 && len(o.storedCols) == 0 {
		return nil, sparkerr.Analysis.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "Every column is a partition column, which leaves none for the files.")
	}
	if len(o.hashed) > 0 && o.buckets <= 0 {
		return nil, sparkerr.Analysis.New("INVALID_BUCKET_COUNT", "There must be at least one bucket, not %d.", o.buckets)
	}
	records, recordsErr := Option(spec.Options, "maxRecordsPerFile", conf.Int, maxRecords.In(spec.Conf))
	zone, zoneErr := zoneOf(spec.Options, spec.Conf)
	o.maxRecords, o.Zone = int64(records), zone
	return o, errors.Join(recordsErr, zoneErr, checkDistinctNames(o.Keys, spec.Conf), format.Check(o.Stored, true))
}

// Open returns the writer of a task. Tasks call it concurrently.
func (o *Output) Open(task *table.Task) (table.Writer, error) {
	return &writer{Output: o, task: task, byName: map[string]*route{}, byHash: map[uint64][]*keyed{}}, nil
}

// Written returns the files, which are whole if every writer was closed without an error.
func (o *Output) Written() []*Written {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.written
}

// folderOf returns the folder of some values of the first keys, with a slash after it.
func (o *Output) folderOf(values []any) string {
	var folder strings.Builder
	for i, value := range values {
		folder.WriteString(PartitionFolder(o.Keys[i].Name, FormatPartitionValue(value, o.Keys[i].Type, o.Zone)) + "/")
	}
	return folder.String()
}

// PartitionFolder returns the name of the folder for one partition column's value.
func PartitionFolder(key, text string) string {
	if text == "" {
		text = nullPartition
	}
	return PartitionPrefix(key) + escapePath(text)
}

// PartitionPrefix returns how the names of a partition column's folders begin.
func PartitionPrefix(key string) string { return escapePath(key) + "=" }

// RespellFolder returns the name that a write gives the partition which another program put in a folder, such as
// day=a%3Ab for DAY=a:b. It leaves the name of another column's folder as it is.
func RespellFolder(key, name string) string {
	column, value, found := strings.Cut(name, "=")
	if !found || !strings.EqualFold(unescapePath(column), key) {
		return name
	}
	return PartitionFolder(key, unescapePath(value))
}

// openFile is a file being written.
type openFile struct {
	*Written
	Encoder
	output *Output
	out    io.WriteCloser
	task   *table.Task
}

// create starts a route's next file, under the name that Spark would give it.
func (o *Output) create(task *table.Task, r *route) (*openFile, error) {
	bucket, separator := "", "."
	if len(o.hashed) > 0 {
		bucket = fmt.Sprintf("_%05d", r.bucket)
	} else if len(o.Keys) == 0 {
		separator = "-"
	}
	name := fmt.Sprintf("%spart-%05d-%s%s%sc%03d%s", r.folder, task.Partition, o.job, bucket, separator, r.files, o.format.Extension())
	r.files++
	f := &openFile{Written: &Written{Path: name, Partition: r.partition}, output: o, task: task}
	o.mu.Lock()
	o.written = append(o.written, f.Written)
	o.mu.Unlock()
	var err error
	if f.out, err = o.Store.Create(task, storage.Join(o.Folder, name)); err != nil {
		return nil, err
	}
	if f.Encoder, err = o.format.Create(task, counter{f}, o.Stored); err != nil {
		return nil, errors.Join(err, f.out.Close())
	}
	task.Files++
	return f, nil
}

type counter struct{ file *openFile }

func (c counter) Write(p []byte) (int, error) {
	n, err := c.file.out.Write(p)
	c.file.Size += int64(n)
	c.file.task.Bytes += int64(n)
	return n, err
}

func (f *openFile) finish() error {
	err := errors.Join(f.Close(), f.out.Close())
	if summarizer, ok := f.Encoder.(interface{ Summary() any }); ok && err == nil {
		f.Summary = summarizer.Summary()
	}
	if err != nil {
		return err
	}
	return f.writeChecksums()
}

// writeChecksums gives a file whose format has none a .crc file, where Hadoop would read one.
func (f *openFile) writeChecksums() error {
	summer, ok := f.Encoder.(interface{ Checksums() []byte })
	if _, remote := f.output.Store.(storage.Remote); remote || !ok {
		return nil
	}
	sums := summer.Checksums()
	if sums == nil {
		return nil
	}
	f.hasChecksums = true
	return storage.WriteFile(f.task, f.output.Store, ChecksumPath(storage.Join(f.output.Folder, f.Path)), sums)
}

func (o *Output) writeError(err error) error {
	if _, ours := errors.AsType[*sparkerr.Error](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return sparkerr.Spark.New("TASK_WRITE_FAILED", "Rows could not be written, and nothing was changed: %w.", err)
}
