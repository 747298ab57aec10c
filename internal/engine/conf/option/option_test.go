package option_test

import (
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/sparkerr"
)

func TestParseTakesTheFirstNameThatIsSet(t *testing.T) {
	o := option.NewParser(option.Map{"SECOND": "2", "third": "3"}, conf.Conf{})
	if got := option.Parse(o, conf.Int, 9, "first", "second", "third"); got != 2 {
		t.Errorf("got %d, want 2", got)
	}
	if got := option.Parse(o, conf.Int, 9, "first"); got != 9 || o.Err() != nil {
		t.Errorf("got %d and %v, want the fallback", got, o.Err())
	}
}

func TestParserKeepsTheFirstError(t *testing.T) {
	o := option.NewParser(option.Map{"header": "yes", "size": "big", "quoteAll": "true"}, conf.Conf{})
	o.Condition = "DELTA_ILLEGAL_OPTION"
	header := o.Bool("header", true)
	size := option.Parse(o, conf.Size, 7, "size")
	if !header || size != 7 || !o.Bool("quoteAll", false) {
		t.Errorf("got %t and %d; want the fallbacks, and later options still parsed", header, size)
	}
	if err := o.Err(); sparkerr.Condition(err) != o.Condition || !strings.Contains(err.Error(), `header cannot be "yes"`) {
		t.Errorf("got %v", err)
	}
}

func TestParseKeepsTheConditionOfAParser(t *testing.T) {
	o := option.NewParser(option.Map{"compression": "lzo"}, conf.Conf{})
	option.Parse(o, func(name string) (int, error) { return 0, sparkerr.Unsupported("the codec %s", name) }, 0, "compression")
	if got := sparkerr.Condition(o.Err()); got != sparkerr.UnsupportedOperation {
		t.Errorf("got the condition %q", got)
	}
}
