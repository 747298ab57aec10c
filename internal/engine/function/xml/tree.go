package xml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xpath"
)

// maxDepth bounds the nesting of elements, and with it the stack of a task.
const maxDepth = 1000

// node is a part of a document. An attribute's parent is its element, but it is not among that element's children.
type node struct {
	kind       xpath.NodeType
	name       xml.Name // Space is the prefix
	text       string
	lead       int // of a text, how much comes before the first start or end of CDATA
	parent     *node
	at         int // among the parent's children or attributes
	order      int // in the document
	children   []*node
	attributes []*node
}

func qualified(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }

// parse returns a document's root, whose one element is the outermost. It expands no entity beyond XML's own,
// so a document can reach neither a file nor the network.
func parse(text string) (*node, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // It is decoded already.
	root := &node{kind: xpath.RootNode}
	b := treeBuilder{current: root}
	for {
		token, readErr := decoder.RawToken()
		if err := b.addToken(token); err != nil {
			return nil, err
		}
		switch {
		case readErr == nil:
		case !errors.Is(readErr, io.EOF):
			return nil, readErr
		case b.depth > 0 || b.outermostElements != 1:
			return nil, errors.New("it must have one root element, which is closed")
		default:
			return root, nil
		}
	}
}

type treeBuilder struct {
	current           *node
	depth             int
	nodes             int
	outermostElements int

	// CDATA joins the text around it, so text waits here for the next markup.
	text []byte
	lead int
}

// addToken takes nil at the end.
func (b *treeBuilder) addToken(token xml.Token) error {
	if data, ok := token.(xml.CharData); ok {
		b.text = append(b.text, data...)
		b.lead = cmp.Or(b.lead, len(data))
		return nil
	}
	if err := b.endText(); err != nil {
		return err
	}

	switch token := token.(type) {
	case xml.StartElement:
		return b.startElement(token)
	case xml.EndElement:
		if b.current.name != token.Name {
			return errors.New("</" + qualified(token.Name) + "> does not match an open element")
		}
		b.depth--
		b.current = b.current.parent
	case xml.Comment:
		b.add(&b.current.children, node{kind: xpath.CommentNode, text: string(token)})
	}
	return nil
}

func (b *treeBuilder) endText() error {
	if len(b.text) > 0 && b.depth > 0 {
		b.add(&b.current.children, node{kind: xpath.TextNode, text: string(b.text), lead: b.lead})
	} else if len(bytes.TrimSpace(b.text)) > 0 {
		return errors.New("there is text outside the root element")
	}
	b.text = b.text[:0]
	b.lead = 0
	return nil
}

func (b *treeBuilder) startElement(element xml.StartElement) error {
	if b.depth == 0 {
		b.outermostElements++
	}
	b.depth++
	if b.depth > maxDepth {
		return errors.New("its elements are nested too deeply")
	}
	b.current = b.add(&b.current.children, node{kind: xpath.ElementNode, name: element.Name})
	for _, attribute := range element.Attr {
		b.add(&b.current.attributes, node{kind: xpath.AttributeNode, name: attribute.Name, text: attribute.Value})
	}
	return nil
}

// add appends a node to the children or the attributes of the current one.
func (b *treeBuilder) add(list *[]*node, n node) *node {
	b.nodes++
	n.parent = b.current
	n.at = len(*list)
	n.order = b.nodes
	*list = append(*list, &n)
	return &n
}

func (n *node) isElement() bool { return n.kind == xpath.ElementNode }
func (n *node) isText() bool    { return n.kind == xpath.TextNode }

func (n *node) isVisibleText() bool { return n.isText() && strings.TrimSpace(n.text) != "" }

func (n *node) outermost() *node { return n.children[slices.IndexFunc(n.children, (*node).isElement)] }

func (n *node) appendText(dst []byte) []byte {
	dst = append(dst, n.text...)
	for _, child := range n.children {
		if child.kind != xpath.CommentNode {
			dst = child.appendText(dst)
		}
	}
	return dst
}

// cursor is an xpath.NodeNavigator. Like Spark it ignores namespaces, so a path has only local names.
type cursor struct{ *node }

func (c *cursor) NodeType() xpath.NodeType  { return c.kind }
func (c *cursor) LocalName() string         { return c.name.Local }
func (c *cursor) Prefix() string            { return "" }
func (c *cursor) Value() string             { return string(c.appendText(nil)) }
func (c *cursor) Copy() xpath.NodeNavigator { return &cursor{c.node} }
func (c *cursor) MoveToChild() bool         { return c.moveTo(c.children, 0) }
func (c *cursor) MoveToFirst() bool         { return c.at > 0 && c.moveTo(c.siblings(), 0) }
func (c *cursor) MoveToNext() bool          { return c.moveTo(c.siblings(), c.at+1) }
func (c *cursor) MoveToPrevious() bool      { return c.moveTo(c.siblings(), c.at-1) }

func (c *cursor) MoveToRoot() {
	for c.parent != nil {
		c.node = c.parent
	}
}

func (c *cursor) MoveToParent() bool { return c.parent != nil && c.moveTo([]*node{c.parent}, 0) }

func (c *cursor) MoveToNextAttribute() bool {
	if c.kind == xpath.AttributeNode {
		return c.moveTo(c.parent.attributes, c.at+1)
	}
	return c.moveTo(c.attributes, 0)
}

func (c *cursor) MoveTo(other xpath.NodeNavigator) bool {
	c.node = other.(*cursor).node
	return true
}

func (c *cursor) siblings() []*node {
	if c.parent == nil || c.kind == xpath.AttributeNode {
		return nil
	}
	return c.parent.children
}

func (c *cursor) moveTo(nodes []*node, at int) bool {
	if at < 0 || at >= len(nodes) {
		return false
	}
	c.node = nodes[at]
	return true
}
