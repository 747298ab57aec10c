package xml

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xpath"
)

// maxDepth bounds the nesting of elements.
const maxDepth = 1000

// node is a part of a document. An attribute's parent is its element, of which it is no child.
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

// parse returns a document's root, whose one element is the outermost. No entity beyond XML's own
// is expanded, so a document can reach neither a file nor the network.
func parse(text string) (*node, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // it is decoded already
	root := &node{kind: xpath.RootNode}
	current := root
	depth := 0
	count := 0
	outermost := 0
	add := func(to *[]*node, n node) *node {
		count++
		n.parent, n.at, n.order = current, len(*to), count
		*to = append(*to, &n)
		return &n
	}
	var chars []byte // CDATA joins the text around it
	lead := 0
	for {
		token, err := decoder.RawToken()
		if data, ok := token.(xml.CharData); ok {
			chars, lead = append(chars, data...), cmp.Or(lead, len(data))
			continue
		}
		if len(chars) > 0 && depth > 0 {
			add(&current.children, node{kind: xpath.TextNode, text: string(chars), lead: lead})
		} else if strings.TrimSpace(string(chars)) != "" {
			return nil, errors.New("there is text outside the outermost element")
		}
		chars, lead = chars[:0], 0
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth > maxDepth {
				return nil, errors.New("its elements nest too deep")
			} else if depth == 1 {
				outermost++
			}
			current = add(&current.children, node{kind: xpath.ElementNode, name: token.Name})
			for _, attribute := range token.Attr {
				add(&current.attributes, node{kind: xpath.AttributeNode, name: attribute.Name, text: attribute.Value})
			}
		case xml.EndElement:
			depth--
			if current.name != token.Name {
				return nil, errors.New("</" + qualified(token.Name) + "> closes no open element")
			}
			current = current.parent
		case xml.Comment:
			add(&current.children, node{kind: xpath.CommentNode, text: string(token)})
		case nil:
			if !errors.Is(err, io.EOF) {
				return nil, err
			}
			if depth > 0 || outermost != 1 {
				return nil, errors.New("it must be one element, which is closed")
			}
			return root, nil
		}
	}
}

func (n *node) isElement() bool { return n.kind == xpath.ElementNode }
func (n *node) isText() bool    { return n.kind == xpath.TextNode }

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

// cursor is an xpath.NodeNavigator. Like Spark it passes over namespaces: a path names local names.
type cursor struct{ *node }

func (c *cursor) NodeType() xpath.NodeType  { return c.kind }
func (c *cursor) LocalName() string         { return c.name.Local }
func (c *cursor) Prefix() string            { return "" }
func (c *cursor) Value() string             { return string(c.appendText(nil)) }
func (c *cursor) Copy() xpath.NodeNavigator { return &cursor{c.node} }
func (c *cursor) MoveToChild() bool         { return c.moveAmong(c.children, 0) }
func (c *cursor) MoveToFirst() bool         { return c.at > 0 && c.moveAmong(c.siblings(), 0) }
func (c *cursor) MoveToNext() bool          { return c.moveAmong(c.siblings(), c.at+1) }
func (c *cursor) MoveToPrevious() bool      { return c.moveAmong(c.siblings(), c.at-1) }

func (c *cursor) MoveToRoot() {
	for c.parent != nil {
		c.node = c.parent
	}
}

func (c *cursor) MoveToParent() bool { return c.parent != nil && c.moveAmong([]*node{c.parent}, 0) }

func (c *cursor) MoveToNextAttribute() bool {
	if c.kind == xpath.AttributeNode {
		return c.moveAmong(c.parent.attributes, c.at+1)
	}
	return c.moveAmong(c.attributes, 0)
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

func (c *cursor) moveAmong(nodes []*node, at int) bool {
	if at < 0 || at >= len(nodes) {
		return false
	}
	c.node = nodes[at]
	return true
}
