package conf

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
)

// maxSubstituted bounds the bytes that references may grow to. A few variables that each name the next twice would fill memory.
const maxSubstituted = 1 << 24

var reference = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)

// Substitute replaces the references in SQL text, such as ${day}, ${hivevar:day} and ${env:HOME}, and those in their values.
// As in Spark, a setting that is unset gives no text, and any other reference without a value stays as it is.
func (c Conf) Substitute(text string) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	s := substitution{conf: c, done: map[string]string{}}
	return s.expand(text, nil)
}

type substitution struct {
	conf  Conf
	done  map[string]string // by reference
	bytes int
}

// expand replaces the references in a text, which is the value of the last of the open ones.
func (s *substitution) expand(text string, open []string) (string, error) {
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(ref string) string {
		if failure != nil {
			return ""
		}
		var value string
		value, failure = s.resolve(ref, open)
		s.bytes += len(value)
		if s.bytes > maxSubstituted {
			failure = cmp.Or(failure, sparkerr.Unsupported("variables that expand to more than %d MiB of SQL text", maxSubstituted>>20))
		}
		return value
	})
	return expanded, failure
}

func (s *substitution) resolve(ref string, open []string) (string, error) {
	if value, ok := s.done[ref]; ok {
		return value, nil
	}
	if slices.Contains(open, ref) {
		return "", sparkerr.IllegalArgument.New("", "Circular reference: the value of %s refers to itself.", ref)
	}
	var value string
	var found bool
	switch match := reference.FindStringSubmatch(ref); match[1] {
	case "", "spark", "sparkconf", "hivevar", "hiveconf":
		value, _ = s.conf.Get(match[2])
		found = true
	case "env":
		value, found = os.LookupEnv(match[2])
	case "system":
		// A JVM has many properties of its own, so one that is missing here may well have a value on Spark.
		if value, found = s.conf.javaProperties[match[2]]; !found {
			return "", sparkerr.Unsupported("the reference %s, unless -D gives that property in --driver-java-options", ref)
		}
	}
	if !found {
		return ref, nil
	}
	value, err := s.expand(value, append(open, ref))
	s.done[ref] = value
	return value, err
}
