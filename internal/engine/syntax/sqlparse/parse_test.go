package sqlparse

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// dump formats a tree on one line, without the fields that are zero.
func dump(v reflect.Value) string {
	switch node := v.Interface().(type) {
	case *ast.Literal:
		return node.Value.String() + ":" + node.Value.Type.String()
	case *ast.Column:
		return strings.Join(node.Parts, ".")
	case fmt.Stringer:
		return node.String()
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return dump(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			terse := slices.Contains([]string{"Name", "Args", "Input", "Child", "Relation"}, field.Name)
			if !value.IsZero() && terse {
				parts = append(parts, dump(value))
			} else if !value.IsZero() {
				parts = append(parts, field.Name+"="+dump(value))
			}
		}
		return strings.TrimPrefix(v.Type().Name(), "Call") + "(" + strings.Join(parts, " ") + ")"
	default:
		return fmt.Sprint(v.Interface())
	}
}

// TestParse parses each line under a command in testdata. Run it with -rewrite to record.
func TestParse(t *testing.T) {
	c, err := conf.Conf{}.With(conf.TimeZone.Key, "UTC")
	if err != nil {
		t.Fatal(err)
	}
	datadriven.Walk(t, "testdata/trees", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			for line := range strings.SplitSeq(d.Input, "\n") {
				var tree any
				var err error
				switch d.Cmd {
				case "expr":
					tree, err = Expr(line, c)
				case "schema":
					tree, err = Schema(line, c)
				default:
					tree, err = Statement(line, c, Params{})
				}
				if err != nil {
					message, _, _ := strings.Cut(err.Error(), "\n")
					fmt.Fprintln(&out, message)
				} else {
					fmt.Fprintln(&out, dump(reflect.ValueOf(tree)))
				}
			}
			return out.String()
		})
	})
}

func TestErrorPointsAtItsPlace(t *testing.T) {
	_, err := Statement("SELECT 'é', a\nFROM t WHERE 'é' = = 1", conf.Conf{}, Params{})
	want := "[PARSE_SYNTAX_ERROR] Syntax error at or near '=': expected an expression (line 2, pos 19).\n\n" +
		"FROM t WHERE 'é' = = 1\n" +
		"-------------------^^^"
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestNestingIsLimited(t *testing.T) {
	for _, unit := range []string{
		"(", "NOT ", "- ", "f(", "a[", "1+", "a[0].", "CASE WHEN ", "x -> ", "CAST(", "f(a => ",
		"(SELECT ", "1 UNION SELECT ", "* FROM (SELECT ",
	} {
		_, err := Statement("SELECT "+strings.Repeat(unit, 4*MaxDepth)+"1", conf.Conf{}, Params{})
		if got := sparkerr.Condition(err); got != "FAILED_TO_PARSE_TOO_COMPLEX" {
			t.Errorf("%q gave %q", unit, got)
		}
	}
	for _, unit := range []string{"a OR ", "a = 1 AND ", "a + 1, "} {
		if _, err := Statement("SELECT "+strings.Repeat(unit, 4*MaxDepth)+"1", conf.Conf{}, Params{}); err != nil {
			t.Errorf("%q gave %v", unit, err)
		}
	}
}

func TestParameters(t *testing.T) {
	params := Params{Named: map[string]ast.Expr{"t": stringLiteral("db.`a b`"), "v": stringLiteral("'; --")}}
	statement, err := Statement("INSERT INTO IDENTIFIER(:t) VALUES (:v)", conf.Conf{}, params)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := dump(reflect.ValueOf(statement)), "Insert(Table=[db a b] Query=Values(Rows=[['; --:string]]))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSplit(t *testing.T) {
	statements, rest := Split("-- a; comment\nSELECT ';' /* ; /* ; */ */ ;; SELECT `;`, 'it\\'s;';\nSELECT 'open;")
	want := []Piece{{"SELECT ';' /* ; /* ; */ */", 14}, {"SELECT `;`, 'it\\'s;'", 44}}
	if !slices.Equal(statements, want) || rest.Text != "SELECT 'open;" {
		t.Errorf("got %v and %v", statements, rest)
	}
}

// FuzzStatement checks that any text is parsed or refused, and never trips the parser itself.
func FuzzStatement(f *testing.F) {
	for _, seed := range []string{
		"WITH c(a) AS (VALUES 1) SELECT /*+ h(c) */ sum(a) OVER (ORDER BY a ROWS 1 PRECEDING), " +
			"r'x' '\\u0041' FROM c JOIN d USING (a) GROUP BY CUBE(a)",
		"SELECT INTERVAL -'1 2' DAY TO HOUR, INTERVAL '1 day', 1e2BD, DATE '2020', " +
			"v:a[0]::array<struct<a:int>> FROM t |> WHERE a LIKE ANY (?)",
		"CREATE TABLE t (a VARCHAR(1) DEFAULT 'x') USING csv OPTIONS ('k' 'v') PARTITIONED BY (a)",
		"SET a.b = `c`;", "SET TIME ZONE INTERVAL 1 HOUR", "INSERT OVERWRITE t PARTITION (a = -1) TABLE IDENTIFIER('u')",
		"INSERT OVERWRITE t PARTITION (a = -",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Split(text)
		if _, err := Statement(text, conf.Conf{}, Params{}); sparkerr.Condition(err) == "INTERNAL_ERROR" {
			t.Fatal(err)
		}
	})
}
