package logtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// RowSize is the bytes that every row takes, in files and in shuffles.
const RowSize = 100

const sqlEvents = "org.apache.spark.sql.execution.ui.SparkListener"

// Node is an operator of a plan.
type Node struct {
	Name, Text string
	Rows       int64
	Metadata   map[string]string
	// Metrics are totals besides the rows. The tasks of the node's stage share them.
	Metrics  map[string]int64
	Children []*Node
	// Writer is the stage that writes an exchange.
	Writer Stage
	// HeavyKey, a SQL literal, is three fifths of an exchange's rows, as vonk's engine would record.
	HeavyKey string

	cache *Cache
	ids   map[string]int64
}

type metric struct {
	id, total int64
	name      string
}

// Op is an operator whose text begins with its name.
func Op(text string, rows int64, children ...*Node) *Node {
	name, _, _ := strings.Cut(text, " ")
	return &Node{Name: name, Text: text, Rows: rows, Children: children, Metadata: map[string]string{}, Metrics: map[string]int64{}}
}

// With sets a metric.
func (n *Node) With(name string, total int64) *Node {
	n.Metrics[name] = total
	return n
}

// Scan reads the columns id#1L, key#2L, at#3 and note#4 of a Parquet table.
func Scan(table string, rows int64) *Node {
	n := Op("FileScan parquet [id#1L,key#2L,at#3,note#4]", rows).With("number of files read", 8).With("size of files read", rows*RowSize)
	n.Name = "Scan parquet "
	n.Metadata = map[string]string{
		"Location":         "InMemoryFileIndex(1 paths)[s3://lake/" + table + "]",
		"Format":           "Parquet",
		"PartitionFilters": "[]",
		"PushedFilters":    "[]",
		"ReadSchema":       "struct<id:bigint,key:bigint,at:timestamp,note:string>",
	}
	return n
}

// Exchange has tasks write a child's rows in some partitioning.
func Exchange(partitioning string, child *Node, tasks []Task) *Node {
	n := Op("Exchange "+partitioning, child.Rows, child)
	n.Writer.Tasks = tasks
	return n
}

// Shuffle is the exchange by key#2L that an operator needs.
func Shuffle(child *Node, tasks []Task) *Node {
	return Exchange("hashpartitioning(key#2L, 200), ENSURE_REQUIREMENTS", child, tasks)
}

// Broadcast has one short task send a child's rows to every executor.
func Broadcast(child *Node) *Node {
	n := Op("BroadcastExchange HashedRelationBroadcastMode", child.Rows, child).With("data size", child.Rows*RowSize)
	n.Writer.Tasks = Tasks(1, 50)
	return n
}

// Cache is a cached plan. The first stage that reads it fills it.
type Cache struct {
	Plan *Node
	// OnDisk is how many of its partitions do not fit in memory.
	OnDisk int

	rdd Object
}

// Scan reads columns of the cache.
func (c *Cache) Scan(columns string) *Node {
	n := Op("InMemoryTableScan ["+columns+"]", c.Plan.Rows, c.Plan)
	n.cache = c
	return n
}

// Query runs a plan, in which the last stage is given.
func (l *Log) Query(root *Node, last Stage) {
	id := l.queries
	l.queries++
	last.Name = cmp.Or(last.Name, fmt.Sprintf("collect at job.py:%d", 10+id))
	last.properties = Object{"spark.sql.execution.id": strconv.Itoa(id)}
	l.Event(sqlEvents+"SQLExecutionStart", Object{
		"executionId":             id,
		"description":             last.Name,
		"details":                 "",
		"physicalPlanDescription": root.Text,
		"sparkPlanInfo":           l.describe(root),
		"time":                    l.Now,
	})
	l.Wait(20)
	l.place(root, &last)
	l.Run(last)
	l.Event(sqlEvents+"SQLExecutionEnd", Object{"executionId": id, "time": l.Now, "errorMessage": last.Error})
}

func (n *Node) totals() map[string]int64 {
	totals := map[string]int64{"number of output rows": n.Rows}
	if n.Name == "Exchange" {
		totals = map[string]int64{"shuffle records written": n.Rows, "shuffle bytes written": n.Rows * RowSize, "records read": n.Rows}
	}
	maps.Copy(totals, n.Metrics)
	return totals
}

func (l *Log) describe(n *Node) Object {
	children, metrics := []Object{}, []Object{}
	for _, child := range n.Children {
		children = append(children, l.describe(child))
	}
	if n.ids == nil {
		n.ids = map[string]int64{}
	}
	for _, name := range slices.Sorted(maps.Keys(n.totals())) {
		if n.ids[name] == 0 {
			l.accumulators++
			n.ids[name] = l.accumulators
		}
		kind := "sum"
		if strings.Contains(name, "size") || strings.Contains(name, "bytes") {
			kind = "size"
		} else if strings.Contains(name, "time") {
			kind = "timing"
		}
		metrics = append(metrics, Object{"name": name, "accumulatorId": n.ids[name], "metricType": kind})
	}
	return Object{"nodeName": n.Name, "simpleString": n.Text, "metadata": n.Metadata, "children": children, "metrics": metrics}
}

// place gives a node's metrics to the stage that it runs in, and runs the stages under it.
func (l *Log) place(n *Node, s *Stage) {
	below := s
	if len(n.Writer.Tasks) > 0 {
		writer := n.Writer
		writer.Name = s.Name
		writer.properties = s.properties
		below = &writer
	}
	totals := n.totals()
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		reporter := below
		if name == "records read" {
			reporter = s
		}
		reporter.metrics = append(reporter.metrics, metric{n.ids[name], totals[name], name})
	}
	rows := flow{n.Rows, n.Rows * RowSize}
	switch {
	case n.cache != nil && !l.fill(n.cache, s):
		return
	case n.Name == "Exchange":
		below.written = rows
		s.read = flow{s.read.rows + rows.rows, s.read.bytes + rows.bytes}
	case len(n.Children) == 0:
		s.input = flow{s.input.rows + rows.rows, s.input.bytes + rows.bytes}
	case n.Metrics["written output"] > 0:
		s.outputs = flow{n.Rows, n.Metrics["written output"]}
	}
	for _, child := range n.Children {
		l.place(child, below)
	}
	if below == s {
		return
	}
	id := l.Run(*below)
	s.parents = append(s.parents, id)
	if n.HeavyKey != "" {
		l.Event("vonk.HeavyKeys", Object{
			"executionId": l.queries - 1,
			"stageId":     id,
			"columns":     []string{"key"},
			"source":      "job.py:5",
			"rows":        n.Rows,
			"keys":        []Object{{"value": n.HeavyKey, "fraction": 0.6}},
		})
	}
}

// fill puts a cache in a stage's lineage, and reports whether that stage has to compute it.
func (l *Log) fill(c *Cache, s *Stage) bool {
	isNew := c.rdd == nil
	if isNew {
		l.rdds++
		level := Object{"Use Disk": true, "Use Memory": true, "Deserialized": true, "Replication": 1}
		c.rdd = Object{
			"RDD ID":               l.rdds,
			"Name":                 c.Plan.Text,
			"Number of Partitions": len(s.Tasks),
			"Parent IDs":           []int{},
			"Storage Level":        level,
		}
		for partition := range s.Tasks {
			onDisk := partition < c.OnDisk
			size := c.Plan.Rows * RowSize / int64(len(s.Tasks))
			l.Event("SparkListenerBlockUpdated", Object{"Block Updated Info": Object{
				"Block Manager ID": Object{"Executor ID": l.cores[0], "Host": "host-" + l.cores[0], "Port": 7000},
				"Block ID":         fmt.Sprintf("rdd_%d_%d", l.rdds, partition),
				"Memory Size":      size,
				"Disk Size":        size,
				"Storage Level":    Object{"Use Disk": onDisk, "Use Memory": !onDisk, "Deserialized": !onDisk, "Replication": 1},
			}})
		}
	}
	s.rdds = append(s.rdds, c.rdd)
	return isNew
}
