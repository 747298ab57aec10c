package datetime

import (
	"cmp"
	"errors"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var defaultPattern = function.TextLiteral("yyyy-MM-dd HH:mm:ss")

var textOrDatetime = []*types.Type{types.String, types.Date, types.Timestamp, types.TimestampNTZ}

// compiler compiles a pattern.
type compiler func(pattern string) (*calendar.Pattern, error)

// compilerFor returns the compiler of patterns for values of a type. Spark 2 had neither TIMESTAMP_NTZ nor TIME.
func compilerFor(c *function.Call, t *types.Type, use calendar.Use) compiler {
	switch legacy := t.Kind == types.KindTimestamp && function.Obey(c, conf.TimeParserPolicy) == "LEGACY"; {
	case legacy && use == calendar.Formatting:
		return calendar.CompileLegacyFormat
	case legacy:
		return calendar.CompileLegacy
	}
	return func(pattern string) (*calendar.Pattern, error) { return calendar.Compile(pattern, use) }
}

// format binds a call that formats its first argument, in units of microseconds, by a pattern.
func format(c *function.Call, from *types.Type, micros int64, traits function.Trait) (plan.Expr, error) {
	if err := c.Expect(from, types.String); err != nil {
		return nil, err
	}
	zone := zoneFor(c, types.Timestamp)
	compiler := compilerFor(c, types.Timestamp, calendar.Formatting)
	return c.Stateful(types.String, func() function.Body {
		compile := function.Memo(compiler)
		return function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			pattern, err := compile(args[1].Str(row))
			if err != nil {
				return nil, err
			}
			return pattern.Append(dst, vector.At[int64](args[0], row)*micros, zone), nil
		})
	}, traits), nil
}

func bindDateFormat(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind == types.KindTime {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "a TIME cannot be cast to a TIMESTAMP")
	}
	return format(c, types.Timestamp, 1, 0)
}

func bindFromUnixTime(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, defaultPattern)
	return format(c, types.Long, calendar.Second, function.Nullable)
}

// parse binds a call that reads its first argument by a pattern, or takes it as it is if it is a
// date or timestamp already. The result is in units of microseconds.
func parse(c *function.Call, as, result *types.Type, micros int64) (plan.Expr, error) {
	if err := cmp.Or(c.ExpectOneOf(0, textOrDatetime...), c.ExpectOneOf(1, types.String)); err != nil {
		return nil, err
	}
	p := ansiPolicy(c)
	zone := zoneFor(c, as)
	if c.Type(0).Kind == types.KindDate {
		c.SetArg(0, c.Cast(c.Args[0], types.Timestamp))
	}
	if c.Type(0).Kind != types.KindString {
		traits := function.Total | p.trait()
		if c.Args[1].IsNullable() {
			traits |= function.Nullable
		}
		c.Args = c.Args[:1]
		return c.Scalar(result, function.MapValues(func(x int64) int64 { return x / micros }), traits), nil
	}

	reportsUpgrade := function.Obey(c, conf.TimeParserPolicy) == "EXCEPTION" && as.Kind == types.KindTimestamp
	compiler := compilerFor(c, as, calendar.Parsing)
	return c.Stateful(result, func() function.Body {
		compile := function.Memo(compiler)
		compileLegacy := function.Memo(calendar.CompileLegacy)
		legacyParserAccepts := func(text, written string) bool {
			pattern, err := compileLegacy(written)
			if err != nil {
				return false
			}
			_, ok := pattern.Parse(text)
			return ok
		}
		return function.Binary(func(text, written string) (int64, error) {
			pattern, err := compile(written)
			if err != nil {
				// Spark 2 had no TIMESTAMP_NTZ, so the error cannot be one of upgrading from it.
				if fault, ok := errors.AsType[*sparkerr.Error](err); ok && as.Kind == types.KindTimestampNTZ {
					err = sparkerr.Runtime.New("INVALID_DATETIME_PATTERN.WITH_SUGGESTION", "%s", fault.Message)
				}
				return 0, err
			}
			stamp, ok := pattern.Parse(text)
			if as.Kind == types.KindTimestampNTZ {
				stamp.Zone = nil
			}
			if ok {
				if instant, ok := stamp.Instant(zone); ok {
					return instant / micros, nil
				}
			}
			if !ok && reportsUpgrade && legacyParserAccepts(text, written) {
				return 0, sparkerr.Upgrade.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER",
					"Only the parser of Spark 2 accepts %q for the pattern %q. Set %s to LEGACY to use it, "+
						"or to CORRECTED to treat the text as malformed.",
					text, written, conf.TimeParserPolicy.Key)
			}
			if p == givesNull {
				return 0, function.ErrNull
			}
			return 0, sparkerr.DateTime.New("CANNOT_PARSE_TIMESTAMP",
				"Text %q could not be parsed with the pattern %q. Use `try_to_timestamp` or `try_to_date` to get NULL instead.",
				text, written)
		})
	}, p.trait()), nil
}

// castLeniently casts as the session does, except that a try_ form never fails.
func castLeniently(c *function.Call, e plan.Expr, to *types.Type) (plan.Expr, error) {
	mode := c.CastMode()
	if tryPolicy(c) == givesNull {
		mode = plan.CastLegacy
	}
	return function.Cast(e, to, mode, c.Zone())
}

func (choice timestampChoice) bindParse(c *function.Call) (plan.Expr, error) {
	t := choice.resolve(c)
	if len(c.Args) == 2 {
		return parse(c, t, t, 1)
	}
	if !c.Type(0).IsNumeric() || t.Kind == types.KindTimestampNTZ {
		if err := c.ExpectOneOf(0, textOrDatetime...); err != nil {
			return nil, err
		}
	}
	return castLeniently(c, c.Args[0], t)
}

func bindToDate(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectOneOf(0, textOrDatetime...); err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		return castLeniently(c, c.Args[0], types.Date)
	}
	instant, err := parse(c, types.Timestamp, types.Timestamp, 1)
	if err != nil {
		return nil, err
	}
	return c.Cast(instant, types.Date), nil
}

func bindUnixTimestamp(c *function.Call) (plan.Expr, error) {
	if len(c.Args) == 0 {
		now, err := c.Apply("current_timestamp")
		if err != nil {
			return nil, err
		}
		c.Args = []plan.Expr{now, defaultPattern}
		c.ShowLike("unix_timestamp(current_timestamp(), yyyy-MM-dd HH:mm:ss)")
	} else {
		c.Defaults(1, defaultPattern)
	}
	if t := c.Type(0); t.Kind != types.KindNull && t.Kind != types.KindString && !t.IsDatetime() {
		return nil, c.WrongType(0, "a string, a date or a timestamp")
	}
	if err := c.ExpectStrings(1); err != nil {
		return nil, err
	}
	return parse(c, types.Timestamp, types.Long, calendar.Second)
}

func bindToTime(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.String); err != nil {
		return nil, err
	}
	p := tryPolicy(c)
	compiler := compilerFor(c, types.Time, calendar.Parsing)
	if p == givesNull {
		c.Display = func(args []string) string { return "try_to_time(to_time(" + strings.Join(args, ", ") + "))" }
	}

	return c.Stateful(types.Time, func() function.Body {
		compile := function.Memo(compiler)
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			text := args[0].Str(row)
			nanos, ok := calendar.ParseTime(text)
			if len(args) == 2 {
				pattern, err := compile(args[1].Str(row))
				if err != nil {
					return p.apply(err)
				}
				var stamp calendar.Stamp
				stamp, ok = pattern.Parse(text)
				nanos = stamp.Clock * 1000
			}
			if !ok {
				return p.apply(sparkerr.DateTime.New("CANNOT_PARSE_TIME",
					"Text %q could not be parsed as a time. Use `try_to_time` to get NULL instead.", text))
			}
			vector.Push(out, nanos)
			return nil
		})
	}, function.Nullable), nil
}
