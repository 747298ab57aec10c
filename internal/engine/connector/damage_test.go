package connector

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

var everyCodec = []string{"bzip2", "gzip", "zstd", "lz4", "snappy", "deflate"}

func numberedLines(n int) (rows [][]any) {
	for i := range n {
		rows = append(rows, []any{fmt.Sprint(i * 7919)})
	}
	return rows
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	fileAt(t, path, data)
}

func writeCRCFile(t *testing.T, path string, data []byte) {
	var sums files.Checksummer
	must(sums.Write(data))
	writeFile(t, files.ChecksumPath(path), sums.Bytes())
}

func TestACompressedFileThatIsCutOffAnywhereIsAnError(t *testing.T) {
	schema := stringColumns("value")
	for _, codec := range everyCodec {
		format := formatOf(t, "text", option.Map{"compression": codec})
		data := encode(t, format, schema, numberedLines(30))
		path := filepath.Join(t.TempDir(), "cut"+format.Extension())
		for size := 1; size < len(data); size++ {
			if rows, err := readSplits(t, format, fileAt(t, path, data[:size]), schema, 1); err == nil {
				t.Errorf("%s: %d of %d bytes gave %d rows", codec, size, len(data), len(rows))
			}
		}
	}
}

// Plain text, LZ4 and Snappy have no checksum of their own, and need a .crc file.
func TestAWrongBitNeverChangesLines(t *testing.T) {
	schema, want := stringColumns("value"), numberedLines(400)
	for _, codec := range append([]string{"none"}, everyCodec...) {
		format := formatOf(t, "text", option.Map{"compression": codec})
		good := encode(t, format, schema, want)
		path := filepath.Join(t.TempDir(), "lines"+format.Extension())
		if codec == "none" || codec == "lz4" || codec == "snappy" {
			writeCRCFile(t, path, good)
		}
		if got := must(readSplits(t, format, fileAt(t, path, good), schema, 700)); !sameRows(got, want) {
			t.Fatalf("%s: got %d rows", codec, len(got))
		}
		r := rand.New(rand.NewPCG(3, 4))
		for range 150 {
			data, bit := bytes.Clone(good), r.IntN(8*len(good))
			data[bit/8] ^= 1 << (bit % 8)
			if got, err := readSplits(t, format, fileAt(t, path, data), schema, 700); err == nil && !sameRows(got, want) {
				t.Errorf("%s: bit %d changed the rows", codec, bit)
			}
		}
	}
}

func TestAFileThatDoesNotMatchItsCRCFile(t *testing.T) {
	good := []byte(strings.Repeat("1234567\n", 128))
	for name, data := range map[string][]byte{
		"changed":        bytes.Replace(good, []byte("1"), []byte("2"), 1),
		"cut at a block": good[:512], "emptied": nil, "longer": append(good, '8'),
	} {
		p := place{format: "text", path: t.TempDir()}
		writeFile(t, p.path+"/a", data)
		writeFile(t, p.path+"/b", []byte("b"))
		writeCRCFile(t, p.path+"/a", good)
		if got := p.read(); got != "FAILED_READ_FILE.NO_HINT" {
			t.Errorf("%s: got %.40q", name, got)
		}
		expect(t, p.with("ignoreCorruptFiles", "true").read(), "b")
	}
}

func TestWrittenLZ4AndSnappyGetACRCFile(t *testing.T) {
	for _, codec := range []string{"lz4", "snappy"} {
		p := place{format: "json", path: t.TempDir(), partitionBy: []string{"part"}}.with("compression", codec)
		fails(t, p.write(table.Append, "1a"), "")
		fails(t, p.write(table.Append, "7b"), "")
		expect(t, p.read(), "1a 7b")
		path := must(filepath.Glob(p.path + "/part=b/part*"))[0]
		writeFile(t, path, bytes.Replace(must(os.ReadFile(path)), []byte("7"), []byte("6"), 1))
		expect(t, p.read(), "FAILED_READ_FILE.NO_HINT")
	}
}

func TestAFileThatIsReplacedAfterItWasListed(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"1\n2\n", "10\n20\n30\n40\n", "[10 20 30 40]"},
		{"1\n2\n3\n", "9\n", "[9]"},
		{"", "1\n2\n", "[1 2]"},
	} {
		p := place{format: "text", path: t.TempDir() + "/a"}
		writeFile(t, p.path, []byte(c.before))
		opened := must(p.open())
		writeFile(t, p.path, []byte(c.after))
		scan := must(opened.Scan(t.Context(), table.Request{Schema: opened.Schema()}))
		expect(t, fmt.Sprint(must(readPartition(scan, 0, opened.Schema()))), c.want)
	}
}

// The log is laid out as Spark's file sink writes it.
func TestOnlyAStreamsCommittedFilesAreRead(t *testing.T) {
	p := place{format: "text", path: t.TempDir()}
	batch := func(name string, parts ...string) {
		log := "v1"
		for _, part := range parts {
			log += fmt.Sprintf("\n"+`{"path":"file:///out/%s","size":1,"isDir":false,"action":"add"}`, part)
		}
		writeFile(t, p.path+"/_spark_metadata/"+name, []byte(log))
	}
	for _, name := range []string{"a", "b c", "d", "failed"} {
		writeFile(t, p.path+"/"+name, []byte(name[:1]))
	}
	batch("0", "a")
	expect(t, p.read(), "a")
	expect(t, place{format: "text", path: p.path + "/*"}.read(), "a b d f")
	batch("10", "d")
	expect(t, p.read(), "FAILED_READ_FILE.NO_HINT")
	batch("9.compact", "a", "b%20c")
	expect(t, p.read(), "a b d")
	batch("11", "gone")
	expect(t, p.read(), "FAILED_READ_FILE.FILE_NOT_EXIST")
	expect(t, p.with("ignoreMissingFiles", "true").read(), "a b d")
}

func TestCollatedColumnsAreRefusedWhenRead(t *testing.T) {
	p := place{format: "parquet", path: t.TempDir()}
	spec := p.spec(table.Append)
	spec.Schema.Fields[1].Metadata = `{"__COLLATIONS":{"part":"spark.UTF8_LCASE"}}`
	fails(t, commit(stage(spec, rowsOf("1a 2A"))), "")
	opened := must(p.open())
	_, err := opened.Scan(t.Context(), table.Request{Schema: opened.Schema()})
	fails(t, err, "UNSUPPORTED_OPERATION")
	scan := must(opened.Scan(t.Context(), table.Request{Schema: schemaOf("id int")}))
	expect(t, fmt.Sprint(must(readPartition(scan, 0, schemaOf("id int")))), "[1 2]")
}
