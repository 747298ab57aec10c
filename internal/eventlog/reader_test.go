package eventlog

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	_ "time/tzdata"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/unicode"

	"vonk/internal/eventlog/logtest"
)

func sample() []byte {
	var log bytes.Buffer
	l := logtest.Start(&log, logtest.App{Name: "résumé"})
	tasks := logtest.Tasks(12, 100)
	tasks[3].Reason = logtest.Exception("java.io.IOException", "a \"quoted\"\nline")
	l.Query(logtest.Shuffle(logtest.Scan("orders", 1e6), tasks), logtest.Stage{Tasks: logtest.Tasks(12, 50)})
	l.End()
	return log.Bytes()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// events are kept as JSON, since the decoder reuses a task's.
func collect(into *[]string) func(Event) {
	return func(e Event) {
		if end, ok := e.(*TaskEnd); ok && len(end.SQL) == 0 {
			end.SQL = nil
		}
		*into = append(*into, fmt.Sprintf("%T %s", e, must(json.Marshal(e))))
	}
}

type files map[string][]byte

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range f {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return fsys
}

func (f files) read() (events []string, status Status, err error) {
	logs, err := Find(f.fs(), "log")
	if err != nil {
		return nil, status, err
	}
	if len(logs) != 1 {
		return nil, status, fmt.Errorf("found %d logs", len(logs))
	}
	reader := NewReader(logs[0])
	err = reader.Read(collect(&events))
	return events, reader.Status, err
}

func (f files) zipped() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, data := range f {
		must(must(archive.Create(name)).Write(data))
	}
	must(0, archive.Close())
	return out.Bytes()
}

// blocks frames each 4 KiB of the text.
func blocks(text []byte, frame func(out, block []byte) []byte) (out []byte) {
	for block := range slices.Chunk(text, 4096) {
		out = frame(out, block)
	}
	return out
}

func inZstd(text []byte) []byte {
	encoder := must(zstd.NewWriter(nil))
	return blocks(text, func(out, block []byte) []byte { return encoder.EncodeAll(block, out) })
}

func inGzip(text []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(text))
	must(0, w.Close())
	return out.Bytes()
}

func inLZ4(text []byte) []byte {
	return blocks(text, func(out, block []byte) []byte {
		packed := make([]byte, lz4.CompressBlockBound(len(block)))
		packed = packed[:must(lz4.CompressBlock(block, packed, nil))]
		out = binary.LittleEndian.AppendUint32(append(out, lz4Magic+"\x25"...), uint32(len(packed)))
		return append(binary.LittleEndian.AppendUint64(out, uint64(len(block))), packed...)
	})
}

func inSnappy(text []byte) []byte {
	return append([]byte(snappyMagic+"\x00\x00\x00\x01\x00\x00\x00\x01"), blocks(text, func(out, block []byte) []byte {
		packed := snappy.Encode(nil, block)
		return append(binary.BigEndian.AppendUint32(out, uint32(len(packed))), packed...)
	})...)
}

// inLZF writes literals, and refers back wherever ten bytes recur.
func inLZF(text []byte) []byte {
	return blocks(text, func(out, block []byte) []byte {
		var packed []byte
		for at := 0; at < len(block); {
			if from := bytes.LastIndex(block[:at], block[at:min(at+10, len(block))]); from >= 0 && at+10 <= len(block) {
				packed = append(packed, byte(7<<5|(at-from-1)>>8), 1, byte(at-from-1))
				at += 10
			} else {
				packed, at = append(packed, 0, block[at]), at+1
			}
		}
		out = binary.BigEndian.AppendUint16(append(out, "ZV\x01"...), uint16(len(packed)))
		return append(binary.BigEndian.AppendUint16(out, uint16(len(block))), packed...)
	})
}

var codecs = map[string]func([]byte) []byte{
	"plain":  slices.Clone[[]byte],
	"zstd":   inZstd,
	"gzip":   inGzip,
	"lz4":    inLZ4,
	"snappy": inSnappy,
	"lzf":    inLZF,
}

func split(log []byte, count int) (parts [][]byte) {
	lines := bytes.SplitAfter(log, []byte("\n"))
	for i := range count {
		parts = append(parts, bytes.Join(lines[i*len(lines)/count:(i+1)*len(lines)/count], nil))
	}
	return parts
}

func TestEveryFormReadsTheSame(t *testing.T) {
	// The names of Databricks parts are UTC; on this day they name an hour that Los Angeles skips.
	local := time.Local
	time.Local = must(time.LoadLocation("America/Los_Angeles"))
	t.Cleanup(func() { time.Local = local })

	log := sample()
	want, _, _ := files{"log": log}.read()
	if len(want) != bytes.Count(log, []byte("\n")) {
		t.Fatalf("%d events", len(want))
	}
	thirds := split(log, 3)
	rolling := files{"log/appstatus_app": nil, "log/.events_1_app.crc": []byte("crc")}
	for i, part := range split(log, 12) {
		rolling[fmt.Sprintf("log/events_%d_app.zstd", i+1)] = inZstd(part)
	}
	databricks := files{
		"log/eventlog-2024-03-10--02-00.gz": inGzip(thirds[0]),
		"log/eventlog-2024-03-10--02-30.gz": inGzip(thirds[1]),
		"log/eventlog":                      thirds[2],
		"log/prices.json":                   []byte("{}"),
	}
	forms := map[string]files{
		"rolling": rolling, "zipped rolling": {"log": rolling.zipped()},
		"Databricks": databricks, "zipped Databricks": {"log": databricks.zipped()},
		"compacted": {
			"log/events_1_app":         thirds[2],
			"log/events_2_app.compact": slices.Concat(thirds[0], thirds[1]),
			"log/events_3_app":         thirds[2],
		},
		"among other files": {"log/app": log, "log/stdout": []byte("INFO starting"), "log/__MACOSX/app": log},
		"gzip around zstd":  {"log": inGzip(inZstd(log))},
		"CRLF":              {"log": bytes.ReplaceAll(log, []byte("\n"), []byte("\r\n"))},
		"byte-order mark":   {"log": append([]byte("\xef\xbb\xbf"), log...)},
		"UTF-16":            {"log": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(log))},
		"blank lines":       {"log": bytes.ReplaceAll(append([]byte("\n"), log...), []byte("\n"), []byte("\n \n\n"))},
		"no last line end":  {"log": log[:len(log)-1]},
		"keys sorted":       {"log": respelt(log)},
	}
	for name, pack := range codecs {
		forms[name] = files{"log": pack(log)}
	}
	for name, form := range forms {
		got, status, err := form.read()
		if err != nil || !slices.Equal(got, want) || status.BrokenLines > 0 || status.Truncated || len(status.Damaged) > 0 {
			t.Errorf("%s: %d of %d events, %+v, %v", name, len(got), len(want), status, err)
		}
		if data, ok := form["log"]; ok {
			got = nil
			if err := NewReader(must(FromStream(bytes.NewReader(data)))[0]).Read(collect(&got)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s as a stream: %d events, %v", name, len(got), err)
			}
		}
	}
}

// respelt has the same events with their keys sorted and spaces between, which takes the decoder off its fast paths.
func respelt(log []byte) (out []byte) {
	for line := range bytes.Lines(log) {
		var event any
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		must(0, decoder.Decode(&event))
		out = append(append(out, bytes.ReplaceAll(must(json.MarshalIndent(event, "", " ")), []byte("\n"), nil)...), '\n')
	}
	return out
}

func TestRunningLogIsFollowed(t *testing.T) {
	log := sample()
	want, _, _ := files{"log": log}.read()
	for name, pack := range codecs {
		stored := pack(log)
		fsys := files{"log.inprogress": stored[:len(stored)/3]}.fs()
		reader := NewReader(must(Find(fsys, "log.inprogress"))[0])
		var got []string
		for _, size := range []int{len(stored) / 3, len(stored) / 2, len(stored) - 9} {
			fsys["log.inprogress"].Data = stored[:size]
			err := reader.Read(collect(&got))
			isPrefix := len(got) > 0 && slices.Equal(got, want[:len(got)])
			if s := reader.Status; err != nil || !isPrefix || !s.Truncated || s.BrokenLines > 0 || len(s.Damaged) > 0 {
				t.Fatalf("%s cut at %d: %d events, %+v, %v", name, size, len(got), s, err)
			}
		}
		delete(fsys, "log.inprogress")
		fsys["log"] = &fstest.MapFile{Data: stored}
		err := reader.Read(collect(&got))
		if err != nil || !slices.Equal(got, want) || reader.Status.Truncated || reader.Status.InProgress {
			t.Errorf("%s: %d of %d events, %+v, %v", name, len(got), len(want), reader.Status, err)
		}
	}
}

func TestBrokenLineIsSkipped(t *testing.T) {
	lines := bytes.SplitAfter(sample(), []byte("\n"))
	lines[9] = append(lines[9][:40:40], '\n')
	events, status, err := files{"log": bytes.Join(lines, nil)}.read()
	if err != nil || len(events) != len(lines)-2 || status.BrokenLines != 1 || status.FirstBroken != "line 10" {
		t.Errorf("%d events, %+v, %v", len(events), status, err)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	const hint = "spark.eventLog.enabled=true"
	deep := func(opener, closer string, depth int) []byte {
		plan := strings.Repeat(opener, depth) + "{}" + strings.Repeat(closer, depth)
		return []byte(`{"Event":"` + sqlEvents + `SQLExecutionStart","sparkPlanInfo":` + plan + "}\n")
	}
	for name, c := range map[string]struct {
		files
		is   error
		says string
	}{
		"only appstatus":  {files{"log/appstatus_app.inprogress": nil}, nil, "no events_N file"},
		"gap":             {files{"log/events_1_app": sample(), "log/events_3_app": sample()}, nil, "events_2 is missing"},
		"driver's stdout": {files{"log": []byte("25/06/15 INFO SparkContext: Running Spark version 4.1.2\n")}, ErrNotALog, hint},
		"Parquet":         {files{"log": []byte("PAR1\x15\x04\x15\x10\x00\x00PAR1")}, ErrNotALog, hint},
		"empty":           {files{"log": nil}, ErrNotALog, hint},
		"other JSON":      {files{"log": []byte(`[{"Event":1}]`)}, ErrNotALog, hint},
		"array of events": {files{"log": []byte(`[{"Event":"a"},{"Event":"b"}]`)}, ErrNotALog, "one event per line"},
		"indented":        {files{"log": []byte("{\n \"Event\": \"a\"\n}\n")}, ErrNotALog, "one event per line"},
		"zip of others":   {files{"log": files{"a.txt": []byte("a")}.zipped()}, ErrNotALog, hint},
		"deep plan":       {files{"log": deep(`{"children":[`, "]}", MaxPlanDepth)}, ErrLimit, "levels deep"},
		"deep JSON":       {files{"log": deep(`{"x":`, "}", 3*MaxPlanDepth)}, ErrLimit, "levels deep"},
	} {
		if _, _, err := c.read(); err == nil || (c.is != nil && !errors.Is(err, c.is)) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, _, err := (files{"log": deep(`{"children":[`, "]}", MaxPlanDepth-1)}).read(); err != nil {
		t.Errorf("a plan at the limit: %v", err)
	}
}

// endless repeats its bytes, and counts how many were taken.
type endless struct {
	unit  []byte
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.unit[e.taken%len(e.unit):])
	e.taken += n
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	const head = `{"Event":"x"}` + "\n"
	encoder := must(zstd.NewWriter(nil))
	for says, text := range map[string]string{
		"a line is longer":  strings.Repeat("a", 1<<20),
		"compression bomb":  `{"Event":"x","x":"` + strings.Repeat("a", 1<<20) + "\"}\n",
		"hold no event":     strings.Repeat("\n", 1<<20),
		"most of its lines": strings.Repeat("text\n", 1<<10),
	} {
		bomb := &endless{unit: encoder.EncodeAll([]byte(text), nil)}
		err := NewReader(must(FromStream(io.MultiReader(bytes.NewReader(inZstd([]byte(head))), bomb)))[0]).Read(func(Event) {})
		if err == nil || !strings.Contains(err.Error(), says) || bomb.taken > 1<<20 {
			t.Errorf("%s: %v after %d bytes", says, err, bomb.taken)
		}
	}
}

func TestHugeStringInAPlan(t *testing.T) {
	const size = 100 << 20
	stream := io.MultiReader(strings.NewReader(`{"Event":"`+sqlEvents+`SQLExecutionStart","sparkPlanInfo":{"simpleString":"`),
		io.LimitReader(&endless{unit: bytes.Repeat([]byte("id#1,"), 1<<12)}, size), strings.NewReader("\"}}\n"))
	var got int
	if err := NewReader(must(FromStream(stream))[0]).Read(func(e Event) { got = len(e.(*SQLStart).Plan.Text) }); err != nil || got != size {
		t.Errorf("%d bytes, %v", got, err)
	}
}

func TestTaskEnd(t *testing.T) {
	line := `{"Event":"SparkListenerTaskEnd","Stage ID":3,` +
		`"Task End Reason":{"Reason":"TaskKilled","Kill Reason":"another attempt succeeded"},` +
		`"Task Info":{"Task ID":9,"Index":2,"Launch Time":10,"Executor ID":"1","Speculative":true,"Finish Time":25,"Accumulables":[` +
		`{"ID":4,"Name":"rows","Update":"7","Value":"70","Internal":true,"Count Failed Values":true,"Metadata":"sql"},` +
		`{"ID":5,"Name":"internal.metrics.peakExecutionMemory","Update":64,"Value":64,"Internal":true,"Count Failed Values":true},` +
		`{"ID":6,"Name":"gpuTime","Update":"00:00:00.157","Value":"00:00:01.000","Internal":false}]},` +
		`"Task Metrics":{"JVM GC Time":3,"Input Metrics":{"Records Read":8},"Shuffle Read Metrics":{"Total Records Read":5}}}`
	want := &TaskEnd{
		TaskInfo: TaskInfo{ID: 9, Stage: 3, Index: 2, Partition: -1, Executor: "1", Speculative: true, Launch: 10, Finish: 25},
		Reason:   EndReason{Kind: "TaskKilled", Message: "another attempt succeeded"}, HasMetrics: true,
		Metrics: TaskMetrics{GCTime: 3, InputRecords: 8, ShuffleReadRecords: 5, PeakExecutionMemory: 64},
		SQL:     []Update{{4, 7}}, Accumulables: []Accumulable{{6, "gpuTime", "00:00:00.157", "00:00:01.000"}},
	}
	if got, err := new(Decoder).Decode([]byte(line)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

// FuzzReader checks that no input panics, and that a log which is text reads the same once compressed.
func FuzzReader(f *testing.F) {
	short := split(sample(), 5)[0]
	for _, pack := range codecs {
		f.Add(pack(short))
	}
	for line := range bytes.Lines(sample()) {
		f.Add(line)
	}
	f.Add(files{"log/events_1_app": short}.zipped())
	f.Fuzz(func(t *testing.T, data []byte) {
		events, _, err := files{"log": data}.read()
		if err != nil || !bytes.HasPrefix(data, []byte("{")) {
			return
		}
		if again, _, err := (files{"log": inSnappy(data)}).read(); err != nil || !slices.Equal(again, events) {
			t.Errorf("plain gives %v, compressed %v (%v)", events, again, err)
		}
	})
}
