// Command generate writes the made-up logs of bench/history/timings.py into a folder.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	lt "vonk/internal/eventlog/logtest"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIR")
	}
	write("million", lt.App{ID: "million", Executors: 25, Cores: 4}, func(l *lt.Log) {
		for range 100 {
			l.Run(lt.Stage{Tasks: varied(10_000)})
		}
	})
	write("wide", lt.App{ID: "wide", Executors: 50, Cores: 4}, func(l *lt.Log) {
		l.Run(lt.Stage{Tasks: varied(100_000)})
		l.Query(joins(0, 167), lt.Stage{Tasks: varied(200)})
	})
	for i := range 5000 {
		a := lt.App{ID: fmt.Sprint("app-", i), Name: fmt.Sprint("nightly-", i%50), Start: 1_750_000_000_000 + int64(i)*600_000}
		write("many", a, func(l *lt.Log) { l.Query(joins(0, 2), lt.Stage{Tasks: varied(4)}) })
	}
}

// varied is tasks whose numbers differ, as real ones do: equal ones would take no memory.
func varied(count int) []lt.Task {
	tasks := make([]lt.Task, count)
	for i := range tasks {
		n := int64(i) * 7919 % 1009
		tasks[i] = lt.Task{Millis: 600 + n, GC: n % 40, Result: 2000 + n, PeakHeap: 1<<30 + n<<18, Weight: 600 + n}
	}
	return tasks
}

// joins is a balanced tree over some tables, with a scan, an exchange and a join for each but the first.
func joins(from, to int) *lt.Node {
	if to-from == 1 {
		return lt.Shuffle(lt.Scan(fmt.Sprint("table_", from), 1e6), varied(2))
	}
	middle := (from + to) / 2
	return lt.Op("SortMergeJoin [key#2L], [key#2L], Inner", 1e6, joins(from, middle), joins(middle, to))
}

func write(folder string, a lt.App, run func(*lt.Log)) {
	folder = filepath.Join(os.Args[1], folder)
	check(os.MkdirAll(folder, 0o755))
	file, err := os.Create(filepath.Join(folder, a.ID))
	check(err)
	out := bufio.NewWriterSize(file, 64<<10)
	l := lt.Start(out, a)
	run(l)
	l.End()
	check(errors.Join(out.Flush(), file.Close()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
