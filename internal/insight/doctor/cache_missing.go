package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var cacheMissing = &Rule{
	ID: "cache-missing",
	Sign: "Several actions, or several branches of one plan, each compute the same join, aggregate, UDF or parse from the same files. " +
		"A DataFrame is a recipe, and is cooked again at every use.",
	Remedy: "Cache the shared DataFrame, with only the columns that are needed, and unpersist it after its last use.",
	check:  checkPlan, explains: []string{"python-udf", "missed-broadcast", "too-few-partitions", "no-filter-pushdown"},
	find: findCacheMissing,
}

// Functions that cost far more than reading their result from a cache.
var costlyFunction = regexp.MustCompile(`(?i)\b(from_(json|csv|xml|avro)|to_json|get_json_object|json_tuple|parse_\w+|\w+Evaluator|xpath\w*|regexp_\w+|rlike|split\w*|` +
	`sha\d?|md5|crc32|aes_?\w+|levenshtein|soundex|translate|gettimestamp|date_format|unix_timestamp|from_unixtime|UDF|` +
	`transform|aggregate|array_sort|sort_array|sentences|reflect)\b`)

// recipes numbers each operator by what it computes. The optimizer pushes each query's own projections and filters
// into a shared DataFrame, so those, like shuffles and sorts, do not make two computations different.
func (r *run) recipes() map[*plan.Op]int {
	numbers, recipes := map[string]int{}, map[*plan.Op]int{}
	var recipe func(op *plan.Op) int
	recipe = func(op *plan.Op) int {
		if number, ok := recipes[op]; ok {
			return number
		}
		var inputs []int
		for _, input := range op.Inputs {
			inputs = append(inputs, recipe(input))
		}
		var key string
		switch {
		case passesThrough(op):
			recipes[op] = inputs[0]
			return inputs[0]
		case op.Kind == plan.Scan && (op.Location() != "" || strings.HasPrefix(op.Format(), "jdbc")):
			key = scanIdentity(op)
		case op.Kind == plan.CacheScan && len(op.Inputs) > 0:
			key = fmt.Sprintf("cache %p", op.Inputs[0])
		case len(op.Inputs) == 0:
			key = fmt.Sprintf("unknown %p", op)
		case op.IsJoin():
			key = fmt.Sprint("join", columnNames(op.Keys()), op.JoinType(), inputs)
		case op.Kind == plan.Aggregate, op.Kind == plan.PythonUDF, op.Kind == plan.Window:
			key = fmt.Sprint(op.Kind, plan.Clean(strings.Join(definitions(op), ",")), inputs)
		default:
			key = fmt.Sprint(plan.Clean(units.Clip(op.Text, 500)), inputs)
		}
		if _, ok := numbers[key]; !ok {
			numbers[key] = len(numbers)
		}
		recipes[op] = numbers[key]
		return numbers[key]
	}
	for _, op := range r.plans.Ops {
		recipe(op)
	}
	return recipes
}

// definitions lists an operator's keys, with the expression in place of one that is computed just below it: Spark gives
// every grouping expression the same name.
func definitions(op *plan.Op) []string {
	keys := op.Keys()
	for i, key := range keys {
		if len(op.Inputs) != 1 || op.Inputs[0].Kind != plan.Project {
			break
		}
		columns := op.Inputs[0].Columns()
		if at := slices.IndexFunc(columns, func(column string) bool { return strings.HasSuffix(column, " AS "+key) }); at >= 0 {
			keys[i] = columns[at]
		}
	}
	return keys
}

func passesThrough(op *plan.Op) bool {
	return len(op.Inputs) == 1 && slices.Contains([]plan.Kind{plan.Project, plan.Filter, plan.Sort, plan.Exchange, plan.Broadcast, plan.Coalesce}, op.Kind)
}

// scanIdentity is the same for two scans of the same files.
func scanIdentity(scan *plan.Op) string {
	filters, _ := scan.Entry("PartitionFilters")
	return fmt.Sprint(scan.Name, scan.Location(), plan.Clean(strings.Join(plan.Conditions(strings.Join(filters, " AND ")), ",")), scan.Metric(plan.BytesRead))
}

func findCacheMissing(r *run) (found []*Finding) {
	if r.Streaming {
		return nil
	}
	recipes := r.recipes()
	ops := slices.DeleteFunc(slices.Clone(r.plans.Ops), func(op *plan.Op) bool {
		return passesThrough(op) || op.Kind == plan.CacheScan || op.Kind == plan.Write || len(op.Stages()) == 0 || op.Rows() <= 0 ||
			(op.Kind == plan.Aggregate && len(op.Keys()) == 0)
	})
	for _, group := range groupBy(ops, func(op *plan.Op) int { return recipes[op] }) {
		group = sameWork(group)
		if len(group) > 1 {
			f := r.computedAgain(group)
			f.subject = fmt.Sprint(recipes[group[0]])
			found = append(found, f)
		}
	}
	return found
}

// sameWork keeps the operators that the largest one's rows could serve: those that filter at least as it does, and that
// the optimizer has not narrowed to a sliver of the rows.
func sameWork(group []*plan.Op) []*plan.Op {
	if len(group) < 2 {
		return nil
	}
	largest := slices.MaxFunc(group, func(x, y *plan.Op) int { return cmp.Compare(x.Rows(), y.Rows()) })
	needed, most := conditionsBelow(largest), largest.Rows()
	return slices.DeleteFunc(group, func(op *plan.Op) bool {
		has := conditionsBelow(op)
		return op.Rows() < most/5 || slices.ContainsFunc(needed, func(c string) bool { return !slices.Contains(has, c) })
	})
}

func conditionsBelow(top *plan.Op) (conditions []string) {
	for _, op := range top.Below()[1:] {
		filters, _ := op.Entry("DataFilters")
		if op.Kind == plan.Filter {
			filters = []string{op.Condition()}
		}
		for _, filter := range filters {
			if !strings.HasSuffix(filter, "...") { // Spark cut it short
				conditions = append(conditions, plan.Conditions(plan.Clean(filter))...)
			}
		}
	}
	return conditions
}

// costly is a function, or a column with the long expression that computes it.
type costly struct{ name, expression string }

// sharedFunction names something costly that most of the operators' rows go through next, or "".
func sharedFunction(group []*plan.Op) string {
	uses := map[costly]int{}
	for _, op := range group {
		var steps []costly
		for next := op.Parent; next != nil && (next.Kind == plan.Project || next.Kind == plan.Filter || next.Name == "Generate"); next = next.Parent {
			for _, name := range costlyFunction.FindAllString(units.Clip(next.Text, 4000), -1) {
				steps = append(steps, costly{name: name})
			}
			steps = append(steps, longExpressions(next)...)
		}
		for _, step := range distinct(steps) {
			uses[step]++
			if uses[step] >= max(2, (len(group)+1)/2) {
				return step.name
			}
		}
	}
	return ""
}

// longExpressions lists the columns of a projection that take many cheap steps.
func longExpressions(op *plan.Op) (long []costly) {
	const steps = 12
	if op.Kind != plan.Project || len(op.Text) > 16<<10 {
		return nil
	}
	for _, column := range op.Columns() {
		if at := strings.LastIndex(column, " AS "); at > 0 && strings.Count(column, "(") >= steps {
			long = append(long, costly{plan.Clean(column[at+len(" AS "):]), plan.Clean(column[:at])})
		}
	}
	return long
}

func (r *run) computedAgain(group []*plan.Op) *Finding {
	op, function := group[0], sharedFunction(group)
	f := r.atOp(op)
	work := "The same " + op.Name + " over " + named(op, "the same input")
	share := 0.7
	switch {
	case op.Kind == plan.Scan && function != "":
		work = "The same `" + function + "` over " + named(op, "the same input")
		share = 0.85
	case op.Kind == plan.Scan && (isText(op.Format()) || op.Location() == ""):
		work = "The same " + op.Format() + " scan of " + named(op, "one source")
		share = 0.85
	case op.Kind == plan.Scan:
		// Reading columns from files is hardly slower than reading them from a cache.
		work = "The same scan of " + named(op, "one source")
		share = min(0.7, units.Ratio(op.Metric("scan time"), taskMillis(op.Stages()))/2)
	case op.Kind == plan.BroadcastJoin && function == "":
		share = 0.4
	}

	first := stagesOf(op.Below())
	var repeats []*app.Stage
	for _, again := range group[1:] {
		for _, s := range stagesOf(again.Below()) {
			if slices.Contains(first, s) || len(f.cure[s]) > 0 {
				continue
			}
			repeats = append(repeats, s)
			if slices.Contains(again.Stages(), s) {
				f.keep(1-share, s)
			} else {
				f.keep(0, s)
			}
		}
	}
	filling := min(0.4, 1.1-share) // the costlier the work, the less it adds to store its result
	f.keep(1+filling, op.Stages()...)
	if len(repeats) == 0 { // branches of a union, which share one stage
		f.keep(1-share*float64(len(group)-1)/float64(len(group)), op.Stages()...)
	}
	f.stages = distinct(slices.Concat(f.stages, first, repeats))

	queries := len(groupBy(group, func(op *plan.Op) *app.Query { return op.Query }))
	f.say("%s is computed %d times, by %s, and is not cached.", work, len(group), units.Of(queries, "query"))
	f.note("It gives %s each time. %s.", units.Of(op.Rows(), "row"), r.took(f.stages...))
	if len(group) == 2 && !worthOneRepeat(op, function, taskMillis(first), taskMillis(repeats)) {
		f.ceiling = Note
	}
	f.fix("Cache the shared DataFrame before its first use, with only the columns needed: `df = df.select(...).cache()`, and `df.unpersist()` after its last.")
	f.fix("If it is too large for memory, write it as Parquet once and read that.")
	return f
}

// worthOneRepeat reports whether a cache surely pays for work that is done only twice, given the task time of each.
// Where one is much shorter, the optimizer has left most of the work out of it, as it does for count().
func worthOneRepeat(op *plan.Op, function string, first, second float64) bool {
	const long = 600e3
	switch {
	case min(first, second) < 0.6*max(first, second):
		return false
	case function != "", op.Kind == plan.PythonUDF, op.Kind == plan.GroupedPython, op.Kind == plan.Window:
		return true
	}
	isColumnar := op.Kind == plan.Scan && op.Location() != "" && !isText(op.Format())
	return !isColumnar && second > long
}
