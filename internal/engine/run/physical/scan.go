package physical

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/scan"
	"vonk/internal/engine/table"
)

// Stored is a table of rows that the engine itself keeps.
type Stored interface {
	table.Table
	// Shown returns the name of the node that reads it, and what explain draws under that, or nil.
	Shown() (name string, below *Node)
}

// scan plans a scan together with the filter on it, which may be nil.
func (p *planner) scan(n *plan.Scan, filter *plan.Filter, filters []keyFilter) *Node {
	var conditions []plan.Expr
	if filter != nil {
		conditions = plan.Conjuncts(filter.Cond)
	}
	pushed, columns := scan.Push(n, conditions), plan.SetOf(n.Columns)
	node := p.node(n, "Scan "+n.Table.Describe().Format, nil)
	for _, f := range filters {
		if columns.Covers(f.key) && ((pushed.Prunes(f.key) && partitionPruning.In(p.conf)) || (!pushed.Prunes(f.key) && runtimeFilters.In(p.conf))) {
			node.filters = append(node.filters, f)
		}
	}
	node.layout = p.buckets(n)
	describeScan(node, n, pushed)
	spec := scan.Spec{Columns: n.Columns, Conditions: conditions, Read: p.metric(node, outputRows, "sum"), Malformed: p.metric(node, "number of malformed rows", "sum")}
	timer := p.metric(node, "scan time", "nsTiming")
	var files, bytes, folders, listing *exec.Metric
	if n.Table.Describe().CountsFiles {
		files = p.metric(node, "number of files read", "sum")
		bytes = p.metric(node, "size of files read", "size")
		folders = p.metric(node, "number of partitions read", "sum")
		listing = p.metric(node, "metadata time", "nsTiming")
	}
	top := node
	if len(pushed.Data)+len(node.filters) > 0 {
		top = inPlace(p.node(n, "Filter", func() string { return "Filter " + describeTests(pushed.Data, node.filters) }, node))
		if filter != nil {
			top.Source, top.logical = filter.Origin(), filter
		}
	}
	kept := &exec.Metric{}
	if top != node {
		kept = p.metric(top, outputRows, "sum")
	}
	top.open = func(s *Stage) (*pipeline, error) {
		spec := spec
		for _, f := range node.filters {
			if err := f.table.build(s); err != nil {
				return nil, err
			}
			spec.Joins = append(spec.Joins, scan.JoinFilter{Key: f.key, Filter: f.table.Filter(f.index)})
		}
		start, request := time.Now(), pushed.Request(n, spec.Joins)
		request.Conf = p.conf
		request.Cores = p.Cores
		request.ByBucket = node.layout.group != nil && node.layout.group.find().relied
		parts, err := n.Table.Scan(s.driver, request)
		if err != nil {
			return nil, err
		}
		s.Tables = append(s.Tables, n.Table)
		if files != nil {
			*s.driver.Counter(files) = parts.Files
			*s.driver.Counter(bytes) = parts.Bytes
			*s.driver.Counter(folders) = parts.Folders
			*s.driver.Counter(listing) = int64(time.Since(start))
		}
		return &pipeline{partitions: parts.Partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			return measure(t, kept, timer, func(emit kernel.Emit) error { return scan.Run(t, spec, parts, partition, emit) }, emit)
		}}, nil
	}
	return top
}

// buckets returns the layout that a scan has if it reads by bucket.
func (p *planner) buckets(n *plan.Scan) (l layout) {
	table := n.Table.Layout()
	if table.Buckets == 0 || !bucketing.In(p.conf) {
		return layout{}
	}
	for _, name := range table.BucketBy {
		i := slices.IndexFunc(n.Columns, func(col *plan.Column) bool { return col.Name == name })
		if i < 0 {
			return layout{}
		}
		l.hashed = append(l.hashed, []plan.Expr{n.Columns[i]})
	}
	l.murmur3 = true
	l.count = table.Buckets
	l.group = &group{query: p.Query, fixed: true}
	return l
}

func describeTests(conditions []plan.Expr, filters []keyFilter) string {
	var tests []string
	if len(conditions) > 0 {
		tests = append(tests, plan.And(conditions...).String())
	}
	for _, f := range filters {
		tests = append(tests, f.String())
	}
	return strings.Join(tests, " AND ")
}

func describeScan(node *Node, n *plan.Scan, pushed *scan.Pushdown) {
	if stored, ok := n.Table.(Stored); ok {
		node.Name, _ = stored.Shown()
		node.Text = func() string { return node.Name + " [" + plan.List(n.Columns) + "]" }
		return
	}
	description, table := n.Table.Describe(), n.Table.Layout()
	format := description.Format
	node.Metadata = func() map[string]string {
		data := slices.DeleteFunc(slices.Clone(n.Columns), func(col *plan.Column) bool { return slices.Contains(table.PartitionBy, col.Name) })
		pruning := []string{}
		for _, cond := range pushed.Partition {
			pruning = append(pruning, cond.String())
		}
		for _, f := range node.filters {
			if pushed.Prunes(f.key) {
				pruning = append(pruning, "dynamicpruningexpression("+f.String()+")")
			}
		}
		metadata := map[string]string{
			"Batched": "true", "Format": strings.ToUpper(format[:1]) + format[1:], "ReadSchema": plan.SchemaOf(data).String(),
			"DataFilters": "[" + plan.List(pushed.Data) + "]", "PartitionFilters": "[" + strings.Join(pruning, ", ") + "]", "PushedFilters": "[" + describeFilters(pushed.Filters, ", ") + "]",
		}
		if description.Location != "" {
			metadata["Location"] = description.Location
		}
		if table.Buckets > 0 {
			metadata["Bucketed"] = fmt.Sprint(node.layout.group != nil && node.layout.group.find().relied)
		}
		return metadata
	}
	node.Text = func() string {
		return fmt.Sprintf("%s %s [%s] %s", description.Operator, format, plan.List(n.Columns), strings.Join(entries(node.Metadata()), ", "))
	}
}

func describeFilters(filters []table.Filter, separator string) string {
	texts := make([]string, len(filters))
	for i, f := range filters {
		values := make([]string, len(f.Values))
		for j, value := range f.Values {
			values[j] = (&plan.Literal{Type: f.Type, Value: value}).String()
		}
		args := strings.Join(f.Path, ".") + describeFilters(f.Operands, ",")
		if f.Op == table.In {
			args += ", [" + strings.Join(values, ",") + "]"
		} else if len(values) > 0 {
			args += "," + values[0]
		}
		texts[i] = string(f.Op) + "(" + args + ")"
	}
	return strings.Join(texts, separator)
}
