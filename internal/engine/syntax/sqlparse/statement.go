package sqlparse

import (
	"fmt"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// lacking names the statements of Spark SQL that we do not run, by their first word.
var lacking = map[string]string{
	"ADD": "ADD JAR, FILE or ARCHIVE", "BEGIN": "SQL scripts (BEGIN ... END)", "CALL": "CALL",
	"DELETE": "DELETE", "LIST": "LIST JAR, FILE or ARCHIVE", "LOAD": "LOAD DATA",
	"MERGE": "MERGE INTO", "UPDATE": "UPDATE", "OPTIMIZE": "OPTIMIZE", "VACUUM": "VACUUM", "GRANT": "GRANT", "REVOKE": "REVOKE",
	"START": "transactions", "COMMIT": "transactions", "ROLLBACK": "transactions",
}

func (p *parser) statement() ast.Statement {
	defer p.nest()()
	if p.at("(") || queryWords[p.key()] {
		with := p.with()
		if p.accept("INSERT") {
			return p.insert(with)
		}
		p.refuseLacking()
		return &ast.Query{Relation: within(with, p.queryBody())}
	}
	p.refuseLacking()
	switch start := p.pos; p.next().key {
	case "ALTER":
		return p.alter()
	case "ANALYZE":
		return p.analyze()
	case "CACHE":
		return p.cache()
	case "CLEAR":
		p.expect("CACHE")
		return &ast.UncacheTable{}
	case "COMMENT":
		p.expect("ON", "TABLE")
		alter := &ast.AlterTable{Name: p.name(), Comment: new("")}
		p.expect("IS")
		if !p.accept("NULL") {
			*alter.Comment = p.str()
		}
		return alter
	case "CREATE":
		return p.create()
	case "DECLARE":
		return p.declare()
	case "DESCRIBE", "DESC":
		return p.describe()
	case "DROP":
		return p.drop()
	case "EXECUTE":
		return p.execute()
	case "EXPLAIN":
		mode := strings.ToLower(p.acceptAny("EXTENDED", "CODEGEN", "COST", "FORMATTED"))
		if mode == "" {
			mode = "simple"
		}
		return &ast.Explain{Mode: mode, Statement: p.statement()}
	case "INSERT":
		return p.insert(nil)
	case "MSCK":
		p.expect("REPAIR")
		fallthrough
	case "REPAIR":
		p.expect("TABLE")
		repair := &ast.AlterPartitions{Table: p.name()}
		switch {
		case p.accept("DROP", "PARTITIONS"):
			repair.Repair = ast.DropPartitions
		case p.accept("SYNC", "PARTITIONS"):
			repair.Repair = ast.SyncPartitions
		default:
			p.accept("ADD", "PARTITIONS")
		}
		return repair
	case "REFRESH":
		if p.atString() {
			return &ast.Refresh{Path: p.str()}
		}
		p.expect("TABLE")
		return &ast.Refresh{Table: p.name()}
	case "REPLACE":
		p.expect("TABLE")
		return p.createTable(&ast.CreateTable{Mode: ast.Overwrite, MustExist: true})
	case "RESET":
		return &ast.ResetConf{Key: p.settingKey()}
	case "SET":
		return p.set()
	case "SHOW":
		return p.show()
	case "TRUNCATE":
		p.expect("TABLE")
		return &ast.Truncate{Table: p.name(), Partition: p.partition()}
	case "UNCACHE":
		p.expect("TABLE")
		return &ast.UncacheTable{IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
	case "USE":
		if p.at("CATALOG") && isName(p.peek(1)) {
			p.next()
			return &ast.Use{Catalog: true, Name: p.name()}
		}
		if isName(p.peek(1)) {
			p.acceptDatabase()
		}
		return &ast.Use{Name: p.name()}
	default:
		p.pos = start
		panic(p.unexpected("a statement"))
	}
}

func (p *parser) refuseLacking() {
	if name := lacking[p.key()]; name != "" {
		panic(sparkerr.Unsupported("%s", name))
	}
}

// refuse refuses a statement by its first words if the next is one of those given. Anything else is
// a syntax error.
func (p *parser) refuse(begun, words, wanted string) error {
	if setOf(words)[p.key()] {
		return sparkerr.Unsupported("%s %s", begun, p.key())
	}
	return p.unexpected(wanted)
}

func (p *parser) acceptDatabase() bool { return p.acceptAny("DATABASE", "SCHEMA", "NAMESPACE") != "" }

func (p *parser) set() ast.Statement {
	switch {
	case p.accept("-", "V"):
		return &ast.SetConf{Verbose: true}
	case p.accept("TIME", "ZONE"):
		return &ast.SetConf{Key: conf.TimeZone.Key, Value: new(p.timeZone())}
	case p.at("CATALOG") && (isName(p.peek(1)) || p.peek(1).kind == tokString):
		p.next()
		return &ast.Use{Catalog: true, Name: []string{p.nameOrString()}}
	case (p.at("VAR") || p.at("VARIABLE")) && (isName(p.peek(1)) || p.peek(1).key == "("):
		p.next()
		return p.setVariables()
	}
	set := &ast.SetConf{Key: p.settingKey()}
	if set.Key == "" || !strings.HasPrefix(p.key(), "=") {
		if p.kind() != tokEnd && !p.at(";") {
			panic(p.errorAt(p.pos, "INVALID_SET_SYNTAX", "Write SET, SET key or SET key=value, with backticks around an unusual key"))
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
	for p.kind() != tokEnd && !p.at(";") && !strings.HasPrefix(p.key(), "=") && (p.pos == start || p.peek(0).start == p.tokens[p.pos-1].end) {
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
	start := p.pos
	interval := p.interval(false).Value
	micros, _ := interval.Value.(int64)
	offset := time.Duration(micros) * time.Microsecond
	if interval.Type.Kind != types.KindDayTime || max(micros, -micros) > (18*time.Hour).Microseconds() || offset%time.Second != 0 {
		panic(p.errorAt(start, "INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE", "A zone is whole seconds, at most 18 hours from UTC"))
	}
	sign, clock := "+", time.Time{}.Add(offset.Abs())
	if offset < 0 {
		sign = "-"
	}
	if clock.Second() != 0 {
		return fmt.Sprint(sign, clock.Format("15:04:05"))
	}
	return fmt.Sprint(sign, clock.Format("15:04"))
}

func (p *parser) cache() ast.Statement {
	cache := &ast.CacheTable{Lazy: p.accept("LAZY")}
	p.expect("TABLE")
	cache.Name = p.name()
	if p.accept("OPTIONS") {
		for key, value := range p.properties() {
			if !strings.EqualFold(key, "storageLevel") {
				panic(sparkerr.Unsupported("the option %s of CACHE TABLE", key))
			}
			cache.Level = strings.ToUpper(value)
		}
	}
	if p.accept("AS") || !endsItem(p.peek(0)) {
		cache.Query = p.query()
	}
	return cache
}

func (p *parser) analyze() ast.Statement {
	analyze := &ast.AnalyzeTable{}
	if p.expectAny("TABLE", "TABLES") == "TABLES" {
		analyze.Database = p.container()
	} else if analyze.Table = p.name(); p.at("PARTITION") {
		panic(sparkerr.Unsupported("ANALYZE TABLE of a partition"))
	}
	p.expect("COMPUTE", "STATISTICS")
	switch {
	case p.accept("NOSCAN"):
		analyze.NoScan = true
	case p.accept("FOR", "ALL", "COLUMNS"):
		analyze.AllColumns = true
	case p.accept("FOR", "COLUMNS"):
		analyze.Columns = list(p, p.identifier)
	}
	return analyze
}

// container reads FROM or IN and a name, or returns nil.
func (p *parser) container() []string {
	if p.acceptAny("FROM", "IN") == "" {
		return nil
	}
	return p.name()
}

var listings = map[string]ast.ShowKind{
	"CATALOGS": ast.ShowCatalogs, "DATABASES": ast.ShowDatabases, "SCHEMAS": ast.ShowDatabases, "NAMESPACES": ast.ShowDatabases,
	"TABLES": ast.ShowTables, "VIEWS": ast.ShowViews, "FUNCTIONS": ast.ShowFunctions,
}

func (p *parser) show() ast.Statement {
	show := &ast.Show{}
	kind, isListing := listings[p.key()]
	switch {
	case isListing:
		p.next()
		show.Kind = kind
	case p.accept("ALL", "FUNCTIONS"):
		show.Kind = ast.ShowFunctions
	case p.accept("USER", "FUNCTIONS"):
		show.Kind = ast.ShowUserFunctions
	case p.accept("SYSTEM", "FUNCTIONS"):
		show.Kind = ast.ShowSystemFunctions
	case p.accept("TABLE", "EXTENDED"):
		show.Kind = ast.ShowTablesExtended
	case p.accept("CURRENT"):
		p.expectAny("NAMESPACE", "DATABASE", "SCHEMA")
		return &ast.Show{Kind: ast.ShowCurrent}
	case p.accept("CREATE", "TABLE"):
		return &ast.Show{Kind: ast.ShowCreateTable, Name: p.name()}
	case p.accept("PARTITIONS"):
		return &ast.Show{Kind: ast.ShowPartitions, Name: p.name(), Partition: p.partition()}
	case p.accept("COLUMNS"):
		p.expectAny("FROM", "IN")
		table := p.name()
		return &ast.Show{Kind: ast.ShowColumns, Name: append(p.container(), table...)}
	case p.accept("TBLPROPERTIES"):
		show = &ast.Show{Kind: ast.ShowProperties, Name: p.name()}
		if p.at("(") {
			show.Pattern = new(enclosed(p, p.propertyKey))
		}
		return show
	default:
		panic(p.refuse("SHOW", "PROCEDURES COLLATIONS ROLES GRANT LOCKS INDEXES", "what to show, such as TABLES"))
	}
	show.Name = p.container()
	if p.accept("LIKE") || !endsItem(p.peek(0)) {
		show.Pattern = new(p.nameOrString())
	}
	return show
}

func (p *parser) describe() ast.Statement {
	describe := &ast.DescribeObject{}
	// Each of these words is a table's name when nothing follows it.
	word := func(keys ...string) bool {
		return !endsItem(p.peek(1)) && p.peek(1).key != "." && p.acceptAny(keys...) != ""
	}
	switch {
	case word("DATABASE", "SCHEMA", "NAMESPACE"):
		describe.Kind = ast.DescribeDatabase
	case word("FUNCTION"):
		describe.Kind = ast.DescribeFunction
	case word("HISTORY", "DETAIL", "PROCEDURE"):
		panic(sparkerr.Unsupported("DESCRIBE %s", p.tokens[p.pos-1].key))
	case word("TABLE"):
	case word("QUERY") || p.at("(") || p.atQuery(0):
		return &ast.DescribeObject{Kind: ast.DescribeQuery, Query: p.query()}
	}
	describe.Extended = word("EXTENDED", "FORMATTED")
	if describe.Kind == ast.DescribeFunction && p.kind() == tokSymbol {
		describe.Name = []string{p.next().key}
		return describe
	}
	describe.Name = p.name()
	switch {
	case p.at("PARTITION", "("):
		panic(sparkerr.Unsupported("DESCRIBE of a partition"))
	case p.at("AS", "JSON"):
		panic(sparkerr.Unsupported("DESCRIBE ... AS JSON"))
	case describe.Kind == ast.DescribeTable && isName(p.peek(0)):
		describe.Column = p.identifier()
	}
	return describe
}
