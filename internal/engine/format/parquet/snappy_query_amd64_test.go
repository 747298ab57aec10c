package parquet_test

import (
	"syscall"
	"testing"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
)

// snappyTables have the sizes and the ranges of values that TPC-H has at scale 0.5.
var snappyTables = []string{
	`CREATE TABLE lineitem USING parquet AS SELECT
		id DIV 4 AS orderkey,
		pmod(hash(id, 1), 100000) + 0L AS partkey,
		CAST(pmod(hash(id, 2), 50) + 1 AS DECIMAL(15,2)) AS quantity,
		CAST(pmod(hash(id, 3), 10000000) / 100 AS DECIMAL(15,2)) AS price,
		CAST(pmod(hash(id, 4), 11) / 100 AS DECIMAL(15,2)) AS discount,
		date_add(DATE '1992-01-01', pmod(hash(id, 5), 2500)) AS shipdate
	FROM range(3000000)`,
	`CREATE TABLE part USING parquet AS SELECT id AS partkey, 'type' || pmod(hash(id), 150) AS kind FROM range(100000)`,
}

// snappyQueries have the shapes of TPC-H's queries 1, 6 and 14.
var snappyQueries = []struct{ name, sql string }{
	{"group", `SELECT discount, sum(quantity), sum(price * (1 - discount)), avg(price), count(*) FROM lineitem GROUP BY discount`},
	{"filter", `SELECT sum(price * discount) FROM lineitem
		WHERE shipdate BETWEEN '1994-01-01' AND '1994-12-31' AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24`},
	{"join", `SELECT sum(IF(kind LIKE 'type1%', price * (1 - discount), 0)) FROM lineitem JOIN part USING (partkey)
		WHERE shipdate BETWEEN '1995-09-01' AND '1995-09-30'`},
}

// BenchmarkSnappyQuery runs whole queries with our Snappy decoder and with the library's in turn, and reports
// the processor time of each, which other load on the machine disturbs less than the time on the clock.
func BenchmarkSnappyQuery(b *testing.B) {
	if !*parquet.UsesSnappyKernels {
		b.Skip("the processor lacks AVX2")
	}
	defer func() { *parquet.UsesSnappyKernels = true }()
	s := startSession(b)
	for _, statement := range snappyTables {
		processorTime(b, s, statement)
	}

	for _, query := range snappyQueries {
		b.Run(query.name, func(b *testing.B) {
			var ours, library time.Duration
			for b.Loop() {
				*parquet.UsesSnappyKernels = true
				ours += processorTime(b, s, query.sql)
				*parquet.UsesSnappyKernels = false
				library += processorTime(b, s, query.sql)
			}
			b.ReportMetric(1000*ours.Seconds()/float64(b.N), "ours-ms")
			b.ReportMetric(1000*library.Seconds()/float64(b.N), "library-ms")
			b.ReportMetric(library.Seconds()/ours.Seconds(), "library/ours")
		})
	}
}

func startSession(b *testing.B) *session.Session {
	var settings conf.Conf
	for key, value := range map[string]string{"spark.eventLog.enabled": "false", "spark.sql.warehouse.dir": b.TempDir()} {
		var err error
		if settings, err = settings.With(key, value); err != nil {
			b.Fatal(err)
		}
	}
	app, err := application.Start(b.Context(), settings)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = app.Close() })
	return session.NewHost(app).NewSession()
}

// processorTime runs a statement, and returns the user and system time that the process spent meanwhile.
func processorTime(b *testing.B, s *session.Session, sql string) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	result, err := command.SQL(b.Context(), s, sql)
	if err == nil {
		_, err = s.Collect(b.Context(), result.Plan)
	}
	if err != nil {
		b.Fatal(err)
	}
	return used() - before
}
