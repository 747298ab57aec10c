package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
)

// The names of the plan metrics that several readers use.
const (
	OutputRows          = "number of output rows"
	FilesRead           = "number of files read"
	BytesRead           = "size of files read"
	DataSize            = "data size"
	PartitionsRead      = "number of partitions read"
	ScanTime            = "scan time"
	ShuffleBytesWritten = "shuffle bytes written"
)

// Is reports whether the operator is of one of the kinds.
func (op *Op) Is(kinds ...Kind) bool { return slices.Contains(kinds, op.Kind) }

// Stages are the stages that the operator ran in.
func (op *Op) Stages() []*app.Stage { return op.Fragment.Stages }

// Writers are the stages that wrote an exchange or filled a cache.
func (op *Op) Writers() []*app.Stage {
	if len(op.Inputs) == 0 {
		return nil
	}
	return op.Inputs[0].Stages()
}

// Accumulator returns the values of a metric, or nil.
func (op *Op) Accumulator(name string) *app.Accumulator {
	for _, m := range op.Metrics {
		if m.Name == name {
			return op.app.Accumulator(m.ID)
		}
	}
	return nil
}

// Metric is the total of a metric, and 0 if there is none.
func (op *Op) Metric(name string) int64 {
	total, _ := op.app.NodeMetric(op.PlanNode, name)
	return total
}

// Rows is the number of rows that the operator emitted, or -1 if the log does not say.
func (op *Op) Rows() int64 {
	for _, m := range op.Metrics {
		if m.Name == OutputRows || m.Name == "output rows" || m.Name == "shuffle records written" {
			if acc := op.app.Accumulator(m.ID); acc != nil {
				return acc.Sum
			}
			if op.Kind == Filter || op.IsJoin() { // a task leaves out a count of 0
				return 0
			}
		}
	}
	if len(op.Inputs) == 1 && !op.Is(Aggregate, Filter, Other) {
		return op.Inputs[0].Rows()
	}
	return -1
}

// Bytes is the size in memory of the rows of an exchange.
func (op *Op) Bytes() int64 { return max(op.Metric(DataSize), op.Metric(ShuffleBytesWritten)) }

// IsJoin reports whether the operator joins two inputs.
func (op *Op) IsJoin() bool {
	return op.Is(ShuffledJoin, BroadcastJoin, NestedLoopJoin) && len(op.Inputs) == 2
}

// Skip follows the only input down through operators of the given kinds, and returns the first of another.
func (op *Op) Skip(kinds ...Kind) *Op {
	for op.Is(kinds...) && len(op.Inputs) == 1 {
		op = op.Inputs[0]
	}
	return op
}

// Below returns the operator and those under it, each once, parents first. It does not look into caches, and gives
// up after a thousand, so that asking it of every operator of a huge plan stays cheap.
func (op *Op) Below() []*Op {
	const maxOps = 1000
	ops, seen := []*Op{op}, map[*Op]bool{}
	for i := 0; i < len(ops) && len(ops) < maxOps; i++ {
		if ops[i].Kind == CacheScan {
			continue
		}
		for _, input := range ops[i].Inputs {
			if !seen[input] {
				seen[input] = true
				ops = append(ops, input)
			}
		}
	}
	return ops
}

var (
	location  = regexp.MustCompile(`Location: [^\[]*\[([^\],]*)`)
	firstPath = regexp.MustCompile(`\[([^\],]*)`)
)

// Location is the first path that a scan reads, or that a write writes. It is empty for other sources.
func (op *Op) Location() string {
	if op.Kind == Write {
		fields := strings.Fields(strings.TrimPrefix(op.Text, op.Name))
		if len(fields) == 0 {
			return ""
		}
		return strings.TrimSuffix(fields[0], ",")
	}
	match := firstPath.FindStringSubmatch(op.Metadata["Location"])
	if match == nil {
		match = location.FindStringSubmatch(op.Text)
	}
	if match == nil {
		return ""
	}
	return match[1]
}

// Table is a short name for what the operator reads or writes: that of the largest scan under it.
func (op *Op) Table() string {
	if op.Is(Scan, Write) {
		return op.ownTable()
	}
	var largest *Op
	for _, below := range op.Below() {
		isSource := below.Kind == Scan || (below.Kind == CacheScan && len(below.Inputs) > 0)
		if isSource && (largest == nil || below.Rows() > largest.Rows()) {
			largest = below
		}
	}
	switch {
	case largest == nil:
		return ""
	case largest.Kind == CacheScan:
		return largest.Inputs[0].Table()
	}
	return largest.Table()
}

// ownTable is the table of a scan or a write: its name in the catalog, or else its folder above any partitions.
func (op *Op) ownTable() string {
	if words := strings.Fields(op.Name); op.Kind == Scan && len(words) == 3 && !strings.ContainsAny(op.Name, "([") {
		return strings.TrimPrefix(words[2], "spark_catalog.") // "Scan parquet db.sales"
	}
	folder := op.Location()
	for strings.Contains(path.Base(folder), "=") {
		folder = path.Dir(folder)
	}
	if folder == "" {
		return ""
	}
	return path.Base(folder)
}

// Format is a scan's file format in lower case, or the first word of another source's name.
func (op *Op) Format() string {
	if format := op.Metadata["Format"]; format != "" {
		return strings.ToLower(format)
	}
	if words := strings.Fields(op.Name); len(words) > 1 {
		format, _, _ := strings.Cut(words[1], "(")
		return strings.ToLower(format)
	}
	return ""
}

// Entry returns one of a scan's lists, such as PushedFilters, and whether the plan has it.
func (op *Op) Entry(key string) ([]string, bool) {
	text, ok := op.Metadata[key]
	if !ok {
		_, text, ok = strings.Cut(op.Text, key+": ")
	}
	return Split(bracketed(text, '['), ", "), ok
}

// PartitionFilters lists the user's conditions by which a scan skips folders.
func (op *Op) PartitionFilters() []string {
	filters, _ := op.Entry("PartitionFilters")
	return Conditions(strings.Join(filters, " AND "))
}

// Columns lists what a scan or a projection emits, as written.
func (op *Op) Columns() []string {
	var columns []string
	for _, column := range Split(bracketed(op.Text, '['), ",") {
		columns = append(columns, strings.TrimSpace(column))
	}
	return columns
}

// Keys lists an exchange's or an aggregate's keys, or those of a join's left side, as written.
func (op *Op) Keys() []string {
	if op.Kind != Exchange {
		return Split(bracketed(op.Text, '['), ", ")
	}
	_, rest, ok := strings.Cut(op.Text, "partitioning")
	keys := Split(bracketed(rest, '('), ", ")
	if !ok || len(keys) == 0 {
		return nil
	}
	return keys[:len(keys)-1] // the last argument is the partition count
}

// RightKeys lists the keys of a join's right side.
func (op *Op) RightKeys() []string {
	_, rest, _ := strings.Cut(op.Text, "["+bracketed(op.Text, '[')+"]")
	return Split(bracketed(rest, '['), ", ")
}

var joinType = regexp.MustCompile(`\b(Inner|Cross|LeftOuter|RightOuter|FullOuter|LeftSemi|LeftAnti|LeftSingle|ExistenceJoin)\b`)

// JoinType is a join's type as plans print it.
type JoinType string

// The types that DataFrame.join has. Subqueries add others.
const (
	UnknownJoin JoinType = ""
	Inner       JoinType = "Inner"
	Cross       JoinType = "Cross"
	LeftOuter   JoinType = "LeftOuter"
	RightOuter  JoinType = "RightOuter"
	FullOuter   JoinType = "FullOuter"
	LeftSemi    JoinType = "LeftSemi"
	LeftAnti    JoinType = "LeftAnti"
)

// IsInner reports whether the result is the matching pairs and nothing else.
func (t JoinType) IsInner() bool { return t == Inner || t == Cross }

// JoinType reads the type of a join from its text.
func (op *Op) JoinType() JoinType { return JoinType(joinType.FindString(op.Text)) }

// Condition is a filter's condition, or the part of a join's that is not an equality of keys.
func (op *Op) Condition() string {
	text := strings.TrimPrefix(op.Text, op.Name)
	if at := joinType.FindStringIndex(text); at != nil && op.Kind != Filter {
		text = text[at[1]:]
	}
	return strings.TrimLeft(text, ", ")
}

// Requested reports whether an exchange comes from the user's repartition, not from an operator's need.
func (op *Op) Requested() bool {
	return strings.Contains(op.Text, "REPARTITION") || strings.Contains(op.Text, "RoundRobin")
}
