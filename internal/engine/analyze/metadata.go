package analyze

import (
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

const metadataName = "_metadata"

// fileMetadata resolves the hidden column that describes the file from which a row was read.
func (b *binder) fileMetadata(parts []string) (value, bool) {
	if len(b.from) != 1 {
		return value{}, false
	}
	if len(parts) > 1 && len(b.from[0].fields) > 0 && b.qualifies(parts[:1], b.from[0].fields[0]) {
		parts = parts[1:]
	}
	if !b.same(parts[0], metadataName) {
		return value{}, false
	}
	if m, ok := b.concealed(parts, b.from...); ok {
		b.need(m.Column)
		return b.valueOf(m), true
	}
	path := b.apply("input_file_name")
	item := plan.Define(metadataName, b.newStruct([]member{
		{"file_path", path},
		{"file_name", b.apply("substring_index", path, function.TextLiteral("/"), function.IntLiteral(-1))},
		{"file_size", b.apply("input_file_size")},
		{"file_block_start", b.apply("input_file_block_start")},
		{"file_block_length", b.apply("input_file_block_length")},
		{"file_modification_time", b.apply("timestamp_micros", b.apply("input_file_modified"))},
	}))
	node := widen(b.from[0].node, item)
	if node == nil {
		return value{}, false
	}
	b.conceal(node, item.Column)
	return b.valueOf(match{field{Column: item.Column}, parts[0], parts[1:]}), true
}
