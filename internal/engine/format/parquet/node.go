package parquet

import (
	"fmt"
	"strings"
)

// maxNesting bounds the depth of a file's schema, in which a list or a map takes two levels.
const maxNesting = 1000

// logical is what a node's values mean, numbered as the members of Parquet's LogicalType.
type logical int

const (
	noLogical    logical = 0
	logString    logical = 1
	logMap       logical = 2
	logList      logical = 3
	logEnum      logical = 4
	logDecimal   logical = 5
	logDate      logical = 6
	logTime      logical = 7
	logTimestamp logical = 8
	logInterval  logical = 9
	logInteger   logical = 10
	logNull      logical = 11
	logJSON      logical = 12
	logBSON      logical = 13
	logVariant   logical = 16
)

var logicalNames = [...]string{
	"-", "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "INTERVAL", "INTEGER", "UNKNOWN",
	"JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY",
}

// The units of times and timestamps.
const (
	millis = iota + 1
	micros
	nanos
)

var unitNames = map[int]string{millis: "MILLIS", micros: "MICROS", nanos: "NANOS"}

// annotation is a logical type with its parameters.
type annotation struct {
	logical  logical
	bits     int
	unsigned bool
	unit     int
	local    bool // not adjusted to UTC
}

// convertedTypes has the meaning of each ConvertedType, which is all that older writers give.
var convertedTypes = [...]annotation{
	{logical: logString},
	{logical: logMap},
	{logical: logMap}, // MAP_KEY_VALUE
	{logical: logList},
	{logical: logEnum},
	{logical: logDecimal},
	{logical: logDate},
	{logical: logTime, unit: millis},
	{logical: logTime, unit: micros},
	{logical: logTimestamp, unit: millis},
	{logical: logTimestamp, unit: micros},
	{logical: logInteger, bits: 8, unsigned: true},
	{logical: logInteger, bits: 16, unsigned: true},
	{logical: logInteger, bits: 32, unsigned: true},
	{logical: logInteger, bits: 64, unsigned: true},
	{logical: logInteger, bits: 8},
	{logical: logInteger, bits: 16},
	{logical: logInteger, bits: 32},
	{logical: logInteger, bits: 64},
	{logical: logJSON},
	{logical: logBSON},
	{logical: logInterval},
}

// node is a field of a file's schema: a group, or a leaf that has a chunk in each row group.
type node struct {
	annotation
	name             string
	physical         physical
	repetition       int
	length           int // of a fixedBytes value
	precision, scale int
	id               int
	hasID            bool

	childCount int
	parent     *node
	children   []*node
	leaf       int   // its index among the leaves
	def, rep   int32 // the levels at which the node is present, and repeats
}

func readNode(t *thriftReader) *node {
	n := &node{physical: groupType}
	for id := range t.fields {
		switch id {
		case 1:
			n.physical = physical(t.int())
		case 2:
			n.length = t.int()
		case 3:
			n.repetition = t.int()
		case 4:
			n.name = string(t.bytes())
		case 5: // num_children
			n.childCount = t.int()
		case 6: // converted_type
			if converted := t.int(); converted >= 0 && converted < len(convertedTypes) {
				n.annotation = convertedTypes[converted]
			}
		case 7:
			n.scale = t.int()
		case 8:
			n.precision = t.int()
		case 9:
			n.id = t.int()
			n.hasID = true
		case 10: // logicalType
			n.readLogical(t)
		}
	}
	return n
}

func (n *node) readLogical(t *thriftReader) {
	for kind := range t.fields {
		if kind <= 0 || kind >= len(logicalNames) {
			continue // An unknown type is read as its physical type.
		}
		n.annotation = annotation{logical: logical(kind)}
		hasUnit := n.logical == logTime || n.logical == logTimestamp
		for id := range t.fields {
			switch {
			case n.logical == logDecimal && id == 1:
				n.scale = t.int()
			case n.logical == logDecimal && id == 2:
				n.precision = t.int()
			case n.logical == logInteger && id == 1:
				n.bits = t.int()
			case n.logical == logInteger && id == 2:
				n.unsigned = !t.bool()
			case hasUnit && id == 1:
				n.local = !t.bool()
			case hasUnit && id == 2:
				for unit := range t.fields {
					n.unit = unit
				}
			}
		}
	}
}

// buildTree takes a node's descendants from a list in depth-first order, and returns the rest.
func (f *footer) buildTree(n *node, rest []*node, depth int) ([]*node, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("its schema is nested more than %d levels deep", maxNesting)
	}
	if n.childCount > 0 || n.parent == nil {
		n.physical = groupType
	}
	if n.physical != groupType {
		isKnown := n.physical >= 0 && int(n.physical) < len(physicalNames)
		if !isKnown || (n.physical == fixedBytes && n.length <= 0) {
			return nil, errBadMetadata
		}
		n.leaf = len(f.leaves)
		f.leaves = append(f.leaves, n)
	}
	for range n.childCount {
		if len(rest) == 0 {
			return nil, errBadMetadata
		}
		var err error
		if rest, err = f.buildTree(n.add(rest[0]), rest[1:], depth+1); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// add makes child the last of n's, and returns it.
func (n *node) add(child *node) *node {
	child.parent = n
	child.def = n.def
	child.rep = n.rep
	if child.repetition != required {
		child.def++
	}
	if child.repetition == repeated {
		child.rep++
	}
	n.children = append(n.children, child)
	return child
}

// width returns the bytes that a value takes once decoded; that of a byteArray is a vector.Span.
func (n *node) width() int {
	if n.physical == fixedBytes {
		return n.length
	}
	return physicalWidths[n.physical]
}

func (n *node) isFloating() bool { return n.physical == floatType || n.physical == doubleType }
func (n *node) isInteger() bool  { return n.physical == int32Type || n.physical == int64Type }
func (n *node) isBytes() bool    { return n.physical == byteArray || n.physical == fixedBytes }

// repeatedChild returns the only child of a group if that is repeated, and otherwise nil.
func (n *node) repeatedChild() *node {
	if len(n.children) != 1 || n.children[0].repetition != repeated {
		return nil
	}
	return n.children[0]
}

// child returns the first child with exactly that name, or nil.
func (n *node) child(name string) *node {
	for _, child := range n.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (n *node) path() []string {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.path(), n.name)
}

func (n *node) dottedPath() string { return strings.Join(n.path(), ".") }

// describe returns the node's type for a message.
func (n *node) describe() string {
	name := "a group"
	if n.physical != groupType {
		name = physicalNames[n.physical]
	}
	switch {
	case n.logical == noLogical:
		return name
	case n.logical == logDecimal:
		return fmt.Sprintf("%s (DECIMAL(%d,%d))", name, n.precision, n.scale)
	case unitNames[n.unit] != "":
		return fmt.Sprintf("%s (%s(%s,%t))", name, logicalNames[n.logical], unitNames[n.unit], !n.local)
	}
	return fmt.Sprintf("%s (%s)", name, logicalNames[n.logical])
}

// element returns the repeated node of a list, and the node of its elements. Before lists had three
// levels, writers let the repeated node be the element; the format says how to tell.
func (n *node) element() (entry, element *node) {
	entry = n.repeatedChild()
	if n.logical != logList || entry == nil {
		return nil, nil
	}
	if len(entry.children) != 1 || entry.name == "array" || entry.name == n.name+"_tuple" {
		return entry, entry
	}
	return entry, entry.children[0]
}

// entry returns the repeated node of a map, which holds a key and a value, or nil for another node.
func (n *node) entry() *node {
	entry := n.repeatedChild()
	if n.logical != logMap || entry == nil || len(entry.children) != 2 {
		return nil
	}
	return entry
}
