package pyudf

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/arrowconv"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// evalType is how the worker calls one of PySpark's PythonEvalTypes, and the plan node that shows it.
type evalType struct {
	kind   string
	pandas bool
	node   string
}

var evalTypes = map[int]evalType{
	100: {"plain", false, "BatchEvalPython"},
	101: {"plainOverArrow", false, "ArrowEvalPython"},
	200: {"scalar", true, "ArrowEvalPython"},
	250: {"scalar", false, "ArrowEvalPython"},
	204: {"scalarIterator", true, "ArrowEvalPython"},
	251: {"scalarIterator", false, "ArrowEvalPython"},
	202: {"aggregate", true, ""},
	252: {"aggregate", false, ""},
	205: {"map", true, "MapInPandas"},
	207: {"map", false, "MapInArrow"},
	201: {"groups", true, "FlatMapGroupsInPandas"},
	209: {"groups", false, "FlatMapGroupsInArrow"},
	206: {"groups", true, "FlatMapCoGroupsInPandas"},
	210: {"groups", false, "FlatMapCoGroupsInArrow"},
	216: {"groupIterator", true, "FlatMapGroupsInPandas"},
	215: {"groupIterator", false, "FlatMapGroupsInArrow"},
	300: {"table", false, "BatchEvalPythonUDTF"},
	301: {"tableOverArrow", false, "ArrowEvalPythonUDTF"},
	302: {"tableVectorized", false, "ArrowEvalPythonUDTF"},
}

// IsAggregate reports whether fn is called as an aggregate function.
func (Binder) IsAggregate(fn *ast.PythonFunction) bool {
	return evalTypes[fn.EvalType].kind == "aggregate"
}

// header is what a worker is told of a function besides its pickle.
type header struct {
	Kind         string   `json:"kind"`
	Pandas       bool     `json:"pandas"`
	Version      string   `json:"version"`
	Names        []string `json:"names"`    // of the arguments; empty for one passed by position
	Table        int      `json:"table"`    // which argument of a table function is a table, or -1
	Constant     []bool   `json:"constant"` // which of them are constants
	Zone         string   `json:"zone"`
	Safe         bool     `json:"safe"`
	ByName       bool     `json:"byName"`
	IntToDecimal bool     `json:"intToDecimal"`
	Bytes        bool     `json:"bytes"`
	LargeTypes   bool     `json:"largeTypes"`
}

// definition adds to a header what differs from task to task.
type definition struct {
	header
	Partition  int               `json:"partition"`
	Stage      int               `json:"stage"`
	Attempt    int64             `json:"attempt"`
	Properties map[string]string `json:"properties"`
	Includes   []string          `json:"includes"`
}

// function is a Python function bound to the types of what it takes and gives.
type function struct {
	*ast.PythonFunction
	runtime  *Runtime
	options  workerOptions
	settings map[string]string // of the query
	header   header
	node     string
	inputs   []*types.Type // the schema of each batch in a call
	declared []types.Field // the columns that the user declared
	result   *types.Type   // the schema of the batches that come back: those columns as nullable, and perhaps more
	analysis []byte
	maxRows  int
	maxBytes int64
}

// Binder makes kernels for one query. It is the analyzer's Python.
type Binder struct {
	runtime *Runtime
	conf    conf.Conf
}

// Binder returns the binder of a query with the settings.
func (r *Runtime) Binder(c conf.Conf) Binder { return Binder{r, c} }

// IsTableFunction reports whether fn is bound by TableFunction.
func IsTableFunction(fn *ast.PythonFunction) bool {
	return strings.HasPrefix(evalTypes[fn.EvalType].kind, "table")
}

// bind checks that fn is of one of the kinds, whose common beginning is given.
func (b Binder) bind(fn *ast.PythonFunction, result *types.Type, inputs []*types.Type, kinds ...string) (*function, error) {
	r, c := b.runtime, b.conf
	if r == nil {
		return nil, sparkerr.Unsupported("Python functions outside vonk run and vonk serve")
	}
	eval, known := evalTypes[fn.EvalType]
	if !known {
		return nil, sparkerr.Unsupported("the streaming Python function %s (eval type %d)", fn.Name, fn.EvalType)
	}
	if !slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(eval.kind, kind) }) {
		return nil, sparkerr.Analysis.New("INVALID_PANDAS_UDF_PLACEMENT", "The Python function %s is of a kind that cannot be called here.", fn.Name)
	}
	f := &function{
		PythonFunction: fn, runtime: r, options: workerOptionsIn(c), settings: c.Values(), node: eval.node,
		inputs: inputs, declared: result.Fields, result: result.AsNullable(), maxBytes: maxBytesPerBatch.In(c),
	}
	f.header = header{
		Kind: eval.kind, Pandas: eval.pandas, Version: fn.PythonVersion, Table: -1, Zone: arrowconv.ZoneName(conf.TimeZone.In(c)),
		Safe: safeCasts.In(c), ByName: columnsByName.In(c), IntToDecimal: intToDecimal.In(c),
		Bytes: binaryAsBytes.In(c), LargeTypes: largeTypes.In(c),
	}
	f.maxRows = MaxRecordsPerBatch.In(c)
	if f.maxRows <= 0 || eval.kind == "plain" {
		f.maxRows = maxPart
	}
	return f, nil
}

// variant identifies the function by all that a worker is told of it: its code, its settings, and the types that it
// takes and gives. Those hold the names of columns, which a function of whole rows can see.
func (f *function) variant() string {
	return fmt.Sprintf("%x %x %#v %d %d %s %s %x", sha256.Sum256(f.Command), sha256.Sum256(f.analysis), f.header, f.maxRows, f.maxBytes,
		f.inputs, f.result, sha256.Sum256(fmt.Appendf(nil, "%q", f.options.env)))
}

// instance is a function defined in a worker, for one task.
type instance struct {
	*function
	worker   *worker
	number   uint32
	encoders []*arrowconv.Encoder
	buffers  [][]byte
}

// define loads the function in the task's shared worker or, with own, in another.
func (f *function) define(ctx *kernel.Context, own bool) (*instance, error) {
	if ctx.Untimed != nil { // Starting Python and importing is no fault of the function's.
		defer ctx.Untimed()()
	}
	get := f.runtime.shared
	if own {
		get = f.runtime.lease
	}
	w, err := get(ctx, f.options)
	if err != nil {
		return nil, err
	}
	w.functions++
	in := &instance{function: f, worker: w, number: w.functions, buffers: make([][]byte, len(f.inputs))}
	for _, schema := range f.inputs {
		in.encoders = append(in.encoders, arrowconv.NewEncoder(schema.Fields, f.header.Zone))
	}
	text, _ := json.Marshal(definition{ // It has only strings, numbers and booleans.
		header: f.header, Partition: ctx.Partition, Stage: ctx.Stage, Attempt: ctx.Attempt,
		Properties: f.localProperties(ctx), Includes: f.runtime.includes(),
	})
	declared := types.Struct(f.result.Fields[:len(f.declared)]...)
	schema, err := arrowconv.NewEncoder(declared.Fields, "UTC").Append(nil, vector.NewBatch(nil, declared.Children(), 0))
	if err != nil {
		return nil, err
	}
	return in, w.request(nil, tagDefine, in.number, text, f.Command, schema, f.analysis)
}

// localProperties returns what TaskContext.getLocalProperty finds. As on Spark, the query's own settings are among it.
func (f *function) localProperties(ctx *kernel.Context) map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, ctx.Properties)
	for key, value := range f.settings {
		if strings.HasPrefix(key, "spark") {
			properties[key] = value
		}
	}
	return properties
}

func (in *instance) encode(batches ...*vector.Batch) (_ [][]byte, err error) {
	for i, batch := range batches {
		if in.buffers[i], err = in.encoders[i].Append(in.buffers[i][:0], batch); err != nil {
			return nil, err
		}
	}
	return in.buffers[:len(batches)], nil
}

// decoding returns a receiver of the worker's batches that checks them and hands them on.
func (in *instance) decoding(emit kernel.Emit) func([][]byte) error {
	return func(parts [][]byte) error {
		schema, batches, err := arrowconv.Decode(parts[0], in.result)
		if err != nil {
			return err
		}
		if !schema.Equal(in.result) || len(batches) != 1 {
			return in.fault("ARROW_TYPE_MISMATCH", "returned %s instead of %s", schema, in.result)
		}
		if field, _, found := arrowconv.ForbiddenNull(in.declared, batches[0]); found {
			return in.nullFault(field)
		}
		return emit(batches[0])
	}
}

// call runs the function on one batch for each of its inputs.
func (in *instance) call(emit kernel.Emit, batches ...*vector.Batch) error {
	parts, err := in.encode(batches...)
	if err != nil {
		return err
	}
	return in.worker.request(in.decoding(emit), tagCall, in.number, parts...)
}

func (f *function) nullFault(field types.Field) error {
	const text = "returned a NULL where its declared type allows none, in %s. Declare it as nullable, or return a value"
	if IsTableFunction(f.PythonFunction) { // Spark checks these in Python, and the others in the JVM.
		return f.fault("UDTF_EXEC_ERROR", text, field.Name)
	}
	where := field.Name
	if f.ReturnType == field.Type { // The one column of a scalar function has no name that the user knows.
		where = field.Type.SQL()
	}
	return sparkerr.Runtime.New("NOT_NULL_ASSERT_VIOLATION", "The function %s "+text+".", f.Name, where)
}

// fault reports a function that broke the rules of its kind.
func (f *function) fault(condition, format string, args ...any) error {
	return &sparkerr.Error{Class: sparkerr.Python, Message: fmt.Sprintf("[%s] The function %s %s.", condition, f.Name, fmt.Sprintf(format, args...))}
}

func schemaOf(columns ...*types.Type) *types.Type {
	fields := make([]types.Field, len(columns))
	for i, t := range columns {
		fields[i] = types.Field{Name: fmt.Sprintf("_%d", i), Type: t, Nullable: true}
	}
	return types.Struct(fields...)
}

// emitInPieces hands on batches of the engine's size, however large the function made them.
func emitInPieces(emit kernel.Emit) kernel.Emit {
	return func(b *vector.Batch) error {
		if b.Len <= vector.BatchSize {
			return emit(b)
		}
		for lo := 0; lo < b.Len; lo += vector.BatchSize {
			if err := emit(b.Slice(nil, lo, min(b.Len, lo+vector.BatchSize))); err != nil {
				return err
			}
		}
		return nil
	}
}
