package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"
	"reflect"
	"slices"
)

// Head is a node or an expression without its parts. Two with equal heads compute the same result from equal parts.
type Head struct {
	kind       reflect.Type
	attributes any
	instance   any // the kernel of something that may give other rows each time that it runs
}

// HeadOf returns the head of t. No two volatile calls have the same head, unless one is a copy of the other.
func HeadOf(t Tree) Head {
	head := writtenHead(t)
	switch t := t.(type) {
	case *Call:
		if t.Fn.Volatile {
			head.instance = t.Fn
		}
	case *MapPartitions:
		head.instance = t.Fn
	case *MapGroups:
		head.instance = t.Fn
	}
	return head
}

func writtenHead(t Tree) Head { return Head{kind: reflect.TypeOf(t), attributes: t.attributes()} }

// Equal reports whether two expressions always have the same value.
func Equal(x, y Expr) bool {
	if x == y {
		return true
	}
	if reflect.TypeOf(x) != reflect.TypeOf(y) {
		return false
	}
	switch x := x.(type) {
	case *Column:
		return x.ID == y.(*Column).ID
	case *Lambda:
		other := y.(*Lambda)
		if len(x.Params) != len(other.Params) {
			return false
		}
		renamed := make(map[ColumnID]Expr, len(x.Params))
		for i, param := range other.Params {
			renamed[param.ID] = x.Params[i]
		}
		return Equal(x.Body, Substitute(other.Body, renamed))
	case *Subquery:
		return DigestOf(x) == DigestOf(y) // which sees through the ids of the columns that a plan defines
	}
	return HeadOf(x) == HeadOf(y) && slices.EqualFunc(Exprs(x), Exprs(y), Equal)
}

// Digest stands for an expression or a plan: equal digests mean equal results.
type Digest [sha256.Size]byte

// DigestOf returns the digest of an expression or a plan. Names and ids of the columns that it
// defines do not count, so a plan and its Refresh agree. No two volatile calls have the same digest.
func DigestOf(t Tree) Digest { return digest(t, HeadOf) }

// DigestAsWritten is like DigestOf, but equal for plans that are written the same way, even if two runs may give
// different rows. A query finds its cached parts by it.
func DigestAsWritten(n Node) Digest { return digest(n, writtenHead) }

func digest(t Tree, headOf func(Tree) Head) Digest {
	d := digester{hash: sha256.New(), numbers: map[ColumnID]int64{}, headOf: headOf}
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

// digester hashes a tree in the order of visit. It writes each column that the tree defines as a negative number, in order of
// definition, and any other as its id. So these two plans are both written as "Filter(Range(#-1) >(#-1 #3))":
//
//	Filter (id#7 > x#3) over Range [id#7]
//	Filter (id#9 > x#3) over Range [id#9]
type digester struct {
	visitor
	headOf  func(Tree) Head
	hash    hash.Hash
	numbers map[ColumnID]int64
}

func (d *digester) add(t Tree) {
	if col, ok := t.(*Column); ok {
		if d.numbers[col.ID] == 0 {
			d.numbers[col.ID] = int64(col.ID)
		}
		d.hash.Write(binary.LittleEndian.AppendUint64([]byte{'#'}, uint64(d.numbers[col.ID])))
		return
	}

	head := d.headOf(t)
	_, _ = fmt.Fprintf(d.hash, "%T%#v", t, head.attributes)
	if head.instance != nil {
		_, _ = fmt.Fprintf(d.hash, "%p", head.instance)
	}
	_, _ = io.WriteString(d.hash, "(")
	t.visit(&d.visitor)
	_, _ = io.WriteString(d.hash, ")")
}
