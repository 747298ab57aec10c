package xml

import (
	"cmp"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
)

// options says how elements stand for structs.
type options struct {
	textual.Leniency
	given *option.Parser
	times *textual.Times

	attributePrefix, valueTag, rowTag, itemTag, indent, nullValue string

	caseSensitive, hasNullValue, trim, excludeAttributes, ignoreNamespace, prefersDecimal, preferDate bool
}

func readOptions(c *function.Call, arg int) (*options, error) {
	given, err := textual.CheckedOptionsArg(c, arg, "xml")
	if err != nil {
		return nil, err
	}
	o := option.NewParser(given, c.Conf)
	_, hasNullValue := o.Get("nullValue")
	read := &options{
		given: o, caseSensitive: conf.CaseSensitive.In(c.Conf), Leniency: textual.NewLeniency(o), times: textual.NewTimes(o),
		attributePrefix: o.Text("attributePrefix", "_"), valueTag: o.Text("valueTag", "_VALUE"),
		rowTag: o.Text("rowTag", "ROW"), itemTag: o.Text("arrayElementName", "item"), indent: o.Text("indent", "    "),
		nullValue: o.Text("nullValue", ""), hasNullValue: hasNullValue,
		trim: o.Bool("ignoreSurroundingSpaces", true), excludeAttributes: o.Bool("excludeAttribute", false),
		ignoreNamespace: o.Bool("ignoreNamespace", false), prefersDecimal: o.Bool("prefersDecimal", false), preferDate: o.Bool("preferDate", true),
	}
	return read, cmp.Or(o.Err(), read.times.CheckPatterns())
}

// members yields the attributes, texts and elements of an element, each with its field's name.
func (o *options) members(element *node) func(yield func(string, *node) bool) {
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
			if (n.isElement() && !yield(name(n), n)) || (n.isText() && strings.TrimSpace(n.text) != "" && !yield(o.valueTag, n)) {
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
