package parquet

import (
	"fmt"
	"math"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

func rowsAbove(t *testing.T, data []byte, schema *types.Type, value any) int {
	field := schema.Fields[0]
	filter := table.Filter{Op: table.GreaterThan, Path: []string{field.Name}, Type: field.Type, Values: []any{value}}
	read := &files.Read{Stored: schema, Schema: schema, Filters: []table.Filter{filter}}
	return len(must(scan(formatOf(), whole(save(t, data)), read, 100, nil)))
}

func TestStatisticsInAnUnknownOrderAreIgnored(t *testing.T) {
	schema := schemaOf("x int")
	data := encode(t, formatOf(), schema, [][]any{{int32(1)}, {int32(2)}})
	for order, want := range map[int]int{typeOrder: 0, totalOrder: 2, 9: 2} {
		if got := rowsAbove(t, rewritten(data, func(f *footer) { f.orders[0] = order }), schema, int32(5)); got != want {
			t.Errorf("order %d: read %d rows, want %d", order, got, want)
		}
	}
}

func TestNaNsAreCounted(t *testing.T) {
	schema := schemaOf("x double")
	for _, dictionary := range []string{"true", "false"} {
		for _, nans := range []int{0, 30} {
			rows := make([][]any, 100)
			for i := range rows {
				rows[i] = []any{1.5}
				if i < nans {
					rows[i][0] = math.NaN()
				}
			}
			data := encode(t, formatOf("parquet.enable.dictionary", dictionary, "parquet.page.row.count.limit", "20"), schema, rows)
			uncounted := rewritten(data, func(f *footer) {
				stats := &f.groups[0].chunks[0].stats
				if !stats.hasNaNCount || stats.nans != int64(nans) {
					t.Errorf("%d NaNs were counted as %+v", nans, stats)
				}
				stats.hasNaNCount = false
			})
			// NaN is greater than all else, so the maximum holds only if there is known to be none.
			got := fmt.Sprint(rowsAbove(t, data, schema, 2.0) > 0, rowsAbove(t, uncounted, schema, 2.0) > 0)
			if want := fmt.Sprint(nans > 0, true); got != want {
				t.Errorf("%d NaNs: rows were read: %s, want %s", nans, got, want)
			}
		}
	}
}
