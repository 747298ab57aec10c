package parquet

import (
	"io"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
)

type writeOptions struct{}

func writeOptionsOf(files.Options, conf.Conf) (writeOptions, error) { return writeOptions{}, nil }

// Extension implements files.Format.
func (f *Format) Extension() string { return ".parquet" }

// Create implements files.Format.
func (f *Format) Create(*source.Task, io.Writer, *types.Type) (files.Encoder, error) {
	return nil, sparkerr.Unsupported("writing Parquet")
}
