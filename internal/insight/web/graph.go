package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

const (
	nodeWidth, nodeGap         = 264, 24
	lineHeight, levelGap       = 17, 26
	titleChars, rowChars       = 30, 38
	maxNodes                   = 3000 // a browser slows down with more
	titleHeight, firstBaseline = 33, 40
	tallestWindow              = 760 // fits a laptop's screen
)

// node is a box of a graph. A graph is drawn as a tree, with data flowing down to its root.
type node struct {
	Title, Class, Href string
	// Lines are the text under the title; Name is each one's CSS class.
	Lines []fact
	// Text and Metrics are shown when it is picked.
	Text    string
	Metrics []fact

	X, Y, Height int
	inputs       []*node
	weight       int64 // of its edge: the rows that it emits
}

func newNode(title string) *node { return &node{Title: units.Clip(title, titleChars)} }

func (n *node) line(class, text string) {
	if text != "" {
		n.Lines = append(n.Lines, fact{Name: class, Text: units.Clip(text, rowChars)})
	}
}

// Baseline is where a line of its text stands.
func (n *node) Baseline(line int) int { return firstBaseline + line*lineHeight }

type edge struct {
	Path, Class string
	Width       int
}

type graph struct {
	ID            string
	Nodes         []*node
	Edges         []edge
	Width, Height int
	// Shown is the height of its window.
	Shown int
	Note  string
}

// outline is the leftmost and rightmost node of a subtree at each level, the deepest first, as offsets from a base.
// For a join of a scan with a filter over a scan, where the two inputs are 288 apart:
//
//	        scan       left: 144   right: 144
//	scan    filter     left: -144  right: 144
//	    join           left: 0     right: 0
type outline struct {
	left, right []int
	base        int
}

// arrange sets the X of a node's inputs relative to its own, as close as their outlines allow.
func arrange(n *node) outline {
	var all outline
	for i, input := range n.inputs {
		next := arrange(input)
		if i == 0 {
			all = next
			continue
		}
		shared := min(len(all.left), len(next.left))
		input.X = n.inputs[i-1].X
		for level := 1; level <= shared; level++ {
			taken := all.base + all.right[len(all.right)-level]
			leftmost := next.base + next.left[len(next.left)-level]
			input.X = max(input.X, taken-leftmost+nodeWidth+nodeGap)
		}
		next.base += input.X
		for level := 1; level <= shared; level++ {
			a, b := len(all.left)-level, len(next.left)-level
			all.right[a] = next.right[b] + next.base - all.base
			next.left[b] = all.left[a] + all.base - next.base
		}
		if len(next.left) > len(all.left) {
			all = next
		}
	}
	if len(n.inputs) > 0 {
		middle := n.inputs[len(n.inputs)-1].X / 2
		for _, input := range n.inputs {
			input.X -= middle
		}
		all.base -= middle
	}
	all.left = append(all.left, -all.base)
	all.right = append(all.right, -all.base)
	return all
}

func layOut(id string, roots []*node) *graph {
	if len(roots) == 0 {
		return nil
	}
	g := &graph{ID: id}
	top := &node{inputs: roots}
	all := arrange(top)
	top.X = nodeGap - all.base - slices.Min(all.left)
	var levels [][]*node
	for level := []*node{top}; len(level) > 0; {
		var above []*node
		for _, n := range level {
			for _, input := range n.inputs {
				input.X += n.X
			}
			above = append(above, n.inputs...)
		}
		levels = append(levels, above)
		level = above
	}
	g.Height = nodeGap
	for _, level := range slices.Backward(levels[:len(levels)-1]) {
		var tallest int
		for _, n := range level {
			n.Height = titleHeight + len(n.Lines)*lineHeight
			tallest = max(tallest, n.Height)
			g.Width = max(g.Width, n.X+nodeWidth+nodeGap)
		}
		for _, n := range level {
			n.Y = g.Height + tallest - n.Height
			for _, input := range n.inputs {
				g.Edges = append(g.Edges, connect(input, n))
			}
		}
		g.Nodes = append(g.Nodes, level...)
		g.Height += tallest + levelGap
	}
	slices.SortStableFunc(g.Edges, func(x, y edge) int { return cmp.Compare(x.Class, y.Class) }) // the costly path lies on top
	g.Shown = min(g.Height, tallestWindow)
	return g
}

func connect(from, to *node) edge {
	x1 := from.X + nodeWidth/2
	y1 := from.Y + from.Height
	x2 := to.X + nodeWidth/2
	const thinDigits = 4 // an edge gets a pixel wider for each further digit of its rows
	e := edge{
		Path:  fmt.Sprintf("M%d %dC%d %d %d %d %d %dV%d", x1, y1, x1, y1+levelGap, x2, y1, x2, y1+levelGap, to.Y),
		Width: 1 + max(0, len(strconv.FormatInt(from.weight, 10))-thinDigits),
	}
	if slices.Contains([]string{"costly", "costly faulty"}, from.Class) {
		e.Class = "costly"
	}
	return e
}

// dag turns items that name their parents into trees. An item that is reached again is drawn without its parents.
func dag(ids []int, parents func(id int) []int, box func(id int) *node) (roots []*node) {
	seen := map[int]bool{}
	var build func(id int) *node
	build = func(id int) *node {
		n := box(id)
		if seen[id] || len(seen) > maxNodes {
			n.Class = "faint"
			return n
		}
		seen[id] = true
		for _, parent := range parents(id) {
			if _, known := slices.BinarySearch(ids, parent); known {
				n.inputs = append(n.inputs, build(parent))
			}
		}
		return n
	}
	slices.Sort(ids)
	for _, id := range slices.Backward(ids) { // parents have lower ids
		if !seen[id] && len(seen) <= maxNodes {
			roots = append(roots, build(id))
		}
	}
	return roots
}

func (p *page) jobGraph(j *app.Job) *graph {
	ids := slices.DeleteFunc(slices.Clone(j.StageIDs), func(id int) bool { return len(p.Attempts(id)) == 0 })
	return layOut("dag", dag(ids, func(id int) []int { return p.Attempts(id)[0].Parents }, func(id int) *node {
		s := p.Attempts(id)[0]
		n := newNode("Stage " + stageName(s))
		n.Href = p.stageLink(s, "")
		n.line("detail", doctor.Pipeline(p.Plans(), s))
		if s.Status == app.Skipped || slices.Contains(j.Skipped, id) {
			n.Class = "faint"
			n.line("place", "skipped: its output already existed")
		} else {
			n.line("figure", units.Of(s.NumTasks, "task")+" · "+units.Millis(p.StageMillis(s)))
		}
		return n
	}))
}

// stageGraph draws the operators of a stage or, outside SQL, its RDDs.
func (p *page) stageGraph(s *app.Stage) *graph {
	id := stageAnchor(s) + "-dag"
	if roots := p.fragmentNodes(s); len(roots) > 0 {
		return layOut(id, roots)
	}
	rdds := map[int]eventlog.RDDInfo{}
	var ids []int
	for _, rdd := range s.RDDs {
		rdds[rdd.ID] = rdd
		ids = append(ids, rdd.ID)
	}
	return layOut(id, dag(ids, func(id int) []int { return rdds[id].Parents }, func(id int) *node {
		rdd := rdds[id]
		n := newNode(firstLine(cmp.Or(app.Operation(rdd), "RDD"), titleChars))
		n.Text = units.Clip(rdd.Name, longestDetail)
		n.line("detail", fmt.Sprintf("%s [%d]", firstLine(rdd.Name, 30), rdd.ID))
		if rdd.Level.Persisted() {
			n.line("figure", "cached")
		}
		n.line("place", rdd.CallSite)
		return n
	}))
}
