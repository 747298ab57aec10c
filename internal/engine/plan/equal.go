package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"

	"vonk/internal/engine/vector"
)

// Digest stands for an expression or a plan: equal digests mean equal results.
type Digest [sha256.Size]byte

// DigestOf returns the digest of an expression or a plan. Names and ids of the columns that it
// defines do not count, so a plan and its Refresh agree. No two volatile calls are alike.
func DigestOf(t Tree) Digest { return digest(t, Attributes) }

// Recipe is like DigestOf, but equal for plans that are written alike, even if two runs may give
// different rows. It is how a query finds a cached plan in itself.
func Recipe(n Node) Digest {
	return digest(n, func(t Tree) []any {
		switch t := t.(type) {
		case *Call:
			return []any{t.Fn.Name, t.Fn.Variant, t.Fn.Type.String()}
		case *MapPartitions:
			return []any{t.Fn.Node, t.Fn.Variant}
		case *MapGroups:
			return []any{t.Fn.Node, t.Fn.Variant}
		}
		return Attributes(t)
	})
}

func digest(t Tree, attributes func(Tree) []any) Digest {
	d := digester{hash: sha256.New(), numbers: map[ColumnID]int64{}, attributes: attributes}
	d.onExpr = func(e Expr) Expr { d.add(e); return e }
	d.onNode = func(n Node) Node { d.add(n); return n }
	d.onColumn = func(col *Column) *Column {
		if d.numbers[col.ID] == 0 {
			d.numbers[col.ID] = -int64(len(d.numbers) + 1)
		}
		d.add(col)
		return col
	}
	d.add(t)
	return Digest(d.hash.Sum(nil))
}

// Equal reports whether two expressions always have the same value.
func Equal(x, y Expr) bool {
	xCol, xIs := x.(*Column)
	yCol, yIs := y.(*Column)
	if xIs || yIs {
		return xIs && yIs && xCol.ID == yCol.ID
	}
	return x == y || x.DataType().Kind == y.DataType().Kind && DigestOf(x) == DigestOf(y)
}

type digester struct {
	visitor
	attributes func(Tree) []any
	hash       hash.Hash
	numbers    map[ColumnID]int64 // negative for a column defined inside, in order of definition
}

func (d *digester) add(t Tree) {
	if col, ok := t.(*Column); ok {
		if d.numbers[col.ID] == 0 {
			d.numbers[col.ID] = int64(col.ID)
		}
		d.hash.Write(binary.LittleEndian.AppendUint64([]byte{'#'}, uint64(d.numbers[col.ID])))
		return
	}
	_, _ = fmt.Fprintf(d.hash, "%T%#v(", t, d.attributes(t))
	t.visit(&d.visitor)
	_, _ = io.WriteString(d.hash, ")")
}

// Attributes returns what tells t from others of its type, apart from the parts that it visits.
func Attributes(t Tree) []any {
	switch t := t.(type) {
	case *Literal:
		return []any{t.Type.String(), t.Value}
	case *Call:
		if t.Fn.Volatile {
			return []any{address(t.Fn)}
		}
		return []any{t.Fn.Name, t.Fn.Variant, t.Fn.Type.String()}
	case *Cast:
		return []any{t.To.String(), t.Mode, t.Zone.String()}
	case *Field:
		return []any{t.Ordinal}
	case *Logical:
		return []any{t.Or}
	case *Subquery:
		return []any{t.Kind}
	case *AggregateCall:
		return []any{t.Fn.Name, t.Fn.Variant, t.Distinct, len(t.Args)}
	case *GeneratorCall:
		return []any{t.Fn.Name, t.Fn.Variant, t.Outer}
	case *WindowCall:
		out := []any{t.Name, t.IgnoreNulls, t.Frame.Range, t.Frame.Start.Kind, t.Frame.Start.Rows, t.Frame.End.Kind, t.Frame.End.Rows}
		if t.Aggregate != nil {
			out = append(out, Attributes(t.Aggregate))
		}
		return out
	}
	return nodeAttributes(t)
}

func nodeAttributes(t Tree) []any {
	switch n := t.(type) {
	case *Scan:
		return []any{n.Table.Identity(), SchemaOf(n.Columns).String()}
	case *Values:
		hashes := vector.HashRows(nil, n.Rows.Cols, n.Rows.Len)
		return []any{SchemaOf(n.Columns).String(), n.Partitions, sha256.Sum256(vector.BytesOf(hashes))}
	case *Range:
		return []any{n.Start, n.End, n.Step, n.Partitions}
	case *Join:
		return []any{n.Type, n.Lateral, n.NullAware}
	case *Aggregate:
		return []any{len(n.Keys)}
	case *Window:
		return []any{len(n.PartitionBy), directions(n.OrderBy)}
	case *GroupLimit:
		return []any{len(n.PartitionBy), directions(n.OrderBy), n.Count, n.Dense}
	case *Sort:
		return []any{n.Global, directions(n.Keys)}
	case *Limit:
		return []any{n.Offset, n.Count, n.Tail}
	case *SetOp:
		return []any{n.Except, n.All}
	case *Repartition:
		return []any{n.Distribution, n.Partitions, directions(n.Keys)}
	case *Sample:
		return []any{n.Lower, n.Upper, n.WithReplacement, n.Seed}
	case *Observe:
		return []any{n.Name, n.PlanID}
	case *MapPartitions:
		return []any{address(n.Fn)}
	case *MapGroups:
		return []any{address(n.Fn)}
	case *Recursion:
		return []any{n.MaxLevels}
	case *Write:
		return []any{address(n)}
	}
	return nil
}

func address(pointer any) string { return fmt.Sprintf("%p", pointer) }

func directions(keys []SortKey) [][2]bool {
	return each(keys, func(key SortKey) [2]bool { return [2]bool{key.Descending, key.NullsFirst} })
}
