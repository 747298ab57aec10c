package conf

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// classFiles give a class to each key that is not declared. They are lists of groups:
//
//	harmless: Why these cannot change rows, stored data or who may read them.
//	  spark.executor.*
//
//	refused: What vonk lacks, and what to do instead
//	  spark.sql.binaryOutputStyle = HEX_DISCRETE
//
//	refused for write s3: These stop only a job that makes all of those uses
//	  fs.s3a.object.content.encoding
//
// A star stands for any text. A key's first own line wins over a pattern, and a longer pattern over a shorter one. A refused
// key is accepted at its recorded default, and at the values after its = sign, where vonk does what Spark does.
//
//go:embed classes/*.txt
var classFiles embed.FS

// Class is what vonk does with a key.
type Class string

// The classes.
const (
	Obeyed   Class = "obeyed"
	Harmless Class = "harmless"
	Refused  Class = "refused"
	// Own is the class of a key that nobody defines. It is the user's, and may have any value.
	Own Class = "own"
)

// Group is some keys that have one class for one reason.
type Group struct {
	Class  Class
	Uses   []Use // if there are any, only a job that makes all of them is refused
	Reason string
	Rules  []*Rule
}

// Rule is one line of a group.
type Rule struct {
	Pattern  string
	Accepted []string // patterns of values
	group    *Group
	folded   string // the pattern as keys are compared with it
}

// registry holds the keys of one name space.
type registry struct {
	noun    string              // what a message calls a key
	fold    func(string) string // gives the form in which keys are compared
	defined map[string]definition
	groups  []*Group
}

// The registries are read when they are first needed, so that a command which starts no engine does not pay for them.
var (
	settingRegistry = sync.OnceValue(func() *registry { return readRegistry("setting", unchanged, "settings", "sql", "spark", "delta") })
	hadoopRegistry  = sync.OnceValue(func() *registry { return readRegistry("setting", strings.ToLower, "hadoop", "hadoop") })
	optionRegistry  = sync.OnceValue(func() *registry { return readRegistry("option", strings.ToLower, "options", "options") })
)

func unchanged(key string) string { return key }

func readRegistry(noun string, fold func(string) string, recorded string, classed ...string) *registry {
	definitions := readDefinitions(recorded)
	r := &registry{noun: noun, fold: fold, defined: make(map[string]definition, len(definitions))}
	for _, d := range definitions {
		r.defined[fold(d.key)] = d
	}
	for _, name := range classed {
		r.groups = append(r.groups, Groups(name)...)
	}
	for _, group := range r.groups {
		for _, rule := range group.Rules {
			rule.folded = fold(rule.Pattern)
		}
	}
	return r
}

// Groups returns the groups of one file in the folder classes, such as "sql".
func Groups(name string) []*Group {
	text, err := classFiles.ReadFile("classes/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	var groups []*Group
	for line := range strings.Lines(string(text)) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] == ' ':
			group := groups[len(groups)-1]
			pattern, accepted, _ := strings.Cut(trimmed, " = ")
			group.Rules = append(group.Rules, &Rule{Pattern: pattern, Accepted: List(accepted), group: group})
		default:
			groups = append(groups, parseHeading(trimmed))
		}
	}
	return groups
}

func parseHeading(line string) *Group {
	heading, reason, _ := strings.Cut(line, ": ")
	class, uses, _ := strings.Cut(heading, " for ")
	group := &Group{Class: Class(class), Reason: reason}
	if !slices.Contains([]Class{Obeyed, Harmless, Refused}, group.Class) {
		panic(fmt.Sprintf("conf: the heading %q names no class", line))
	}
	for use := range strings.FieldsSeq(uses) {
		group.Uses = append(group.Uses, Use(use))
	}
	return group
}

// find returns the rule that fits a key best among the chosen groups, or nil.
func (r *registry) find(key string, chosen func(*Group) bool) *Rule {
	key = r.fold(key)
	var best *Rule
	for _, group := range r.groups {
		if !chosen(group) {
			continue
		}
		for _, rule := range group.Rules {
			if rule.folded == key {
				return rule
			}
			if (best == nil || len(rule.folded) > len(best.folded)) && matches(rule.folded, key) {
				best = rule
			}
		}
	}
	return best
}

func forEveryJob(group *Group) bool { return len(group.Uses) == 0 }
func forSomeUse(group *Group) bool  { return len(group.Uses) > 0 }

// unclassed is the rule of a key that is defined and that no file lists.
var unclassed = &Rule{group: &Group{Class: Refused, Reason: "vonk does not know what it would change"}}

// ruleOf returns the rule that gives a key its class, or nil if the key is the user's own.
func (r *registry) ruleOf(key string) *Rule {
	if rule := r.find(key, func(*Group) bool { return true }); rule != nil {
		return rule
	}
	if _, defined := r.defined[r.fold(key)]; defined {
		return unclassed
	}
	return nil
}

// matches reports whether a text fits a pattern in which a star stands for any text.
// Unlike path.Match, it gives no meaning to slashes and brackets, which values have.
func matches(pattern, text string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	if !ok {
		return false
	}
	for skipped := len(text); skipped >= 0; skipped-- {
		if matches(rest, text[skipped:]) {
			return true
		}
	}
	return false
}
