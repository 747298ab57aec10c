package xml

import (
	"cmp"
	"iter"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/serde"
)

// options says how elements map to structs.
type options struct {
	textual.Leniency
	given option.Map
	times *textual.Times

	attributePrefix string
	valueTag        string
	nullValue       string
	hasNullValue    bool

	// For reading and inference.
	caseSensitive     bool
	trim              bool
	excludeAttributes bool
	ignoreNamespace   bool
	prefersDecimal    bool
	preferDate        bool

	// For writing.
	rowTag  string
	itemTag string
	indent  string
}

func readOptions(c *function.Call, arg int) (*options, error) {
	given, err := serde.Options(c, arg, "xml")
	if err != nil {
		return nil, err
	}
	o := option.NewParser(given, c.Conf)
	parsed := &options{
		Leniency: textual.NewLeniency(o),
		given:    given,
		times:    textual.NewTimes(o),

		attributePrefix: o.Text("attributePrefix", "_"),
		valueTag:        o.Text("valueTag", "_VALUE"),
		nullValue:       o.Text("nullValue", ""),
		hasNullValue:    o.Has("nullValue"),

		caseSensitive:     conf.CaseSensitive.In(c.Conf),
		trim:              o.Bool("ignoreSurroundingSpaces", true),
		excludeAttributes: o.Bool("excludeAttribute", false),
		ignoreNamespace:   o.Bool("ignoreNamespace", false),
		prefersDecimal:    o.Bool("prefersDecimal", false),
		preferDate:        o.Bool("preferDate", true),

		rowTag:  o.Text("rowTag", "ROW"),
		itemTag: o.Text("arrayElementName", "item"),
		indent:  o.Text("indent", "    "),
	}
	return parsed, cmp.Or(o.Err(), parsed.times.CheckWrite())
}

// members yields the attributes, texts and elements of an element, each with its field's name.
func (o *options) members(element *node) iter.Seq2[string, *node] {
	name := func(n *node) string {
		if o.ignoreNamespace {
			return n.name.Local
		}
		return qualified(n.name)
	}
	return func(yield func(string, *node) bool) {
		for _, n := range element.attributes {
			if !o.excludeAttributes && !yield(o.attributePrefix+name(n), n) {
				return
			}
		}
		for _, n := range element.children {
			if n.isElement() && !yield(name(n), n) {
				return
			}
			if n.isVisibleText() && !yield(o.valueTag, n) {
				return
			}
		}
	}
}

// value returns the text in a node, and false if that stands for NULL.
func (o *options) value(n *node) (string, bool) {
	text := string(n.appendText(nil))
	if o.trim {
		text = strings.TrimSpace(text)
	}
	return text, !o.hasNullValue || text != o.nullValue
}
