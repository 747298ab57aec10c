package sqlparse

import (
	"fmt"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/syntax/ast"
)

func (p *parser) set() ast.Statement {
	switch {
	case p.accept("-", "V"):
		return &ast.SetConf{Verbose: true}
	case p.accept("TIME", "ZONE"):
		return &ast.SetConf{Key: conf.TimeZone.Key, Value: new(p.timeZone())}
	case p.at("CATALOG") && (isName(p.peek(1)) || p.peek(1).kind == tokString):
		p.next()
		return &ast.Use{Catalog: true, Name: []string{p.nameOrString()}}
	case p.atAny("VAR", "VARIABLE") && (isName(p.peek(1)) || p.peek(1).key == "("):
		p.next()
		return p.setVariables()
	}

	set := &ast.SetConf{Key: p.settingKey()}
	if set.Key == "" || !strings.HasPrefix(p.key(), "=") {
		if !endsStatement(p.peek(0)) {
			panic(p.errorAt(p.pos, "INVALID_SET_SYNTAX",
				"Expected SET, SET key or SET key=value. Put backticks around a key that has special characters"))
		}
		return set
	}

	// The value is the rest of the text, as it stands.
	value := strings.TrimSpace(strings.TrimRight(strings.TrimSpace(p.text[p.next().start+1:]), ";"))
	if p.kind() == tokQuoted && p.source(p.peek(0)) == value {
		value = p.identifier()
	}
	p.pos = len(p.tokens) - 1
	set.Value = &value
	return set
}

// settingKey reads the tokens that touch each other, up to an equals sign.
func (p *parser) settingKey() string {
	if p.kind() == tokQuoted {
		return p.identifier()
	}
	start := p.pos
	for !endsStatement(p.peek(0)) && !strings.HasPrefix(p.key(), "=") {
		if p.pos > start && !touches(p.tokens[p.pos-1], p.peek(0)) {
			break
		}
		p.next()
	}
	if p.pos == start {
		return ""
	}
	return p.since(start)
}

func (p *parser) timeZone() string {
	if p.accept("LOCAL") {
		zone, _ := p.conf.Without(conf.TimeZone.Key).Get(conf.TimeZone.Key)
		return zone
	}
	if !p.at("INTERVAL") {
		return p.str()
	}

	const maxOffset = 18 * time.Hour // as in Java's ZoneOffset
	start := p.pos
	interval := p.interval(false).Value
	micros, _ := interval.Value.(int64)
	offset := time.Duration(micros) * time.Microsecond
	isInRange := max(micros, -micros) <= maxOffset.Microseconds()
	if interval.Type.Kind != types.KindDayTime || !isInRange || offset%time.Second != 0 {
		panic(p.errorAt(start, "INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE",
			"A time zone must be a whole number of seconds, at most 18 hours from UTC"))
	}

	clock := time.Time{}.Add(offset.Abs())
	sign := "+"
	if offset < 0 {
		sign = "-"
	}
	if clock.Second() != 0 {
		return fmt.Sprint(sign, clock.Format("15:04:05"))
	}
	return fmt.Sprint(sign, clock.Format("15:04"))
}
