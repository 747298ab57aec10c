package doctor

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

// computations numbers operators, so that those that compute the same rows have the same number.
//
// The optimizer pushes each query's own projections and filters into a shared DataFrame, so those, like shuffles and
// sorts, take the number of their input:
//
//	query 1:  Scan orders (0) → Filter (0) → Aggregate by day (1)
//	query 2:  Scan orders (0) → Aggregate by day (1) → Sort (1)
//	query 3:  Scan orders (0) → Aggregate by shop (2)
type computations struct {
	byKey map[string]int
	byOp  map[*plan.Op]int
}

func numberComputations(ops []*plan.Op) map[*plan.Op]int {
	c := computations{byKey: map[string]int{}, byOp: map[*plan.Op]int{}}
	for _, op := range ops {
		c.number(op)
	}
	return c.byOp
}

func (c computations) number(op *plan.Op) int {
	if number, ok := c.byOp[op]; ok {
		return number
	}
	inputs := lists.Map(op.Inputs, c.number)
	if passesThrough(op) {
		c.byOp[op] = inputs[0]
		return inputs[0]
	}
	key := computationKey(op, inputs)
	if _, ok := c.byKey[key]; !ok {
		c.byKey[key] = len(c.byKey)
	}
	c.byOp[op] = c.byKey[key]
	return c.byKey[key]
}

// computationKey describes what an operator computes from inputs with those numbers.
func computationKey(op *plan.Op, inputs []int) string {
	const comparedLength = 500
	switch {
	case op.Kind == plan.Scan && (op.Location() != "" || isJDBC(op)):
		return scanIdentity(op)
	case op.Kind == plan.CacheScan && len(op.Inputs) > 0:
		return fmt.Sprintf("cache %p", op.Inputs[0])
	case len(op.Inputs) == 0:
		return fmt.Sprintf("unknown %p", op)
	case op.IsJoin():
		return fmt.Sprint("join", columnNames(op.Keys()), op.JoinType(), inputs)
	case op.Is(plan.Aggregate, plan.PythonUDF, plan.Window):
		return fmt.Sprint(op.Kind, plan.Clean(strings.Join(keyDefinitions(op), ",")), inputs)
	}
	return fmt.Sprint(plan.Clean(units.Clip(op.Text, comparedLength)), inputs)
}

// keyDefinitions lists an operator's keys, with the expression instead of a key that is computed just below it: Spark
// gives every grouping expression the same name.
func keyDefinitions(op *plan.Op) []string {
	keys := op.Keys()
	if len(op.Inputs) != 1 || op.Inputs[0].Kind != plan.Project {
		return keys
	}
	columns := op.Inputs[0].Columns()
	for i, key := range keys {
		if at := slices.IndexFunc(columns, func(column string) bool { return strings.HasSuffix(column, " AS "+key) }); at >= 0 {
			keys[i] = columns[at]
		}
	}
	return keys
}

func passesThrough(op *plan.Op) bool {
	return len(op.Inputs) == 1 && op.Is(plan.Project, plan.Filter, plan.Sort, plan.Exchange, plan.Broadcast, plan.Coalesce)
}

func isJDBC(scan *plan.Op) bool { return strings.HasPrefix(scan.Format(), "jdbc") }

// scanIdentity is the same for two scans of the same files.
func scanIdentity(scan *plan.Op) string {
	partitions := plan.Clean(strings.Join(scan.PartitionFilters(), ","))
	return fmt.Sprint(scan.Name, scan.Location(), partitions, scan.Metric(plan.BytesRead))
}
