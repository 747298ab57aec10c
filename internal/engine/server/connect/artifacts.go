package connect

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"

	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/server/convert"
	"vonk/internal/engine/sparkerr"
)

// addArtifacts stores the files that a client uploads: code and data for UDFs, and large local relations.
func (c *client) addArtifacts(request *pb.AddArtifactsRequest, stream grpc.ServerStream) error {
	response := &pb.AddArtifactsResponse{}
	store := func(name string, chunk *pb.AddArtifactsRequest_ArtifactChunk, chunks int64) error {
		response.Artifacts = append(response.Artifacts, &pb.AddArtifactsResponse_ArtifactSummary{Name: name, IsCrcSuccessful: true})
		return c.storeArtifact(stream.Context(), name, func(file io.Writer) error {
			for {
				if int64(crc32.ChecksumIEEE(chunk.GetData())) != chunk.GetCrc() {
					return invalidArtifact(name, "it was damaged in transit")
				}
				if _, err := file.Write(chunk.GetData()); err != nil || chunks <= 1 {
					return err
				}
				next := &pb.AddArtifactsRequest{}
				if err := stream.RecvMsg(next); err != nil || next.GetChunk() == nil {
					return invalidArtifact(name, "it was cut off")
				}
				chunk, chunks = next.GetChunk(), chunks-1
			}
		})
	}
	for {
		for _, artifact := range request.GetBatch().GetArtifacts() {
			if err := store(artifact.GetName(), artifact.GetData(), 1); err != nil {
				return err
			}
		}
		if begin := request.GetBeginChunk(); begin != nil {
			if err := store(begin.GetName(), begin.GetInitialChunk(), begin.GetNumChunks()); err != nil {
				return err
			}
		}
		request = &pb.AddArtifactsRequest{}
		if err := stream.RecvMsg(request); errors.Is(err, io.EOF) {
			c.sign(response)
			return stream.SendMsg(response)
		} else if err != nil {
			return err
		}
	}
}

func invalidArtifact(name, why string) error {
	return sparkerr.IllegalArgument.New("INVALID_ARTIFACT_PATH", "Cannot store the artifact %q: %s.", name, why)
}

// storeArtifact puts what write writes where package pyudf, or a plan, looks for it.
func (c *client) storeArtifact(ctx context.Context, name string, write func(io.Writer) error) error {
	kind, base, _ := strings.Cut(name, "/")
	alias := base
	if kind == "archives" {
		if before, after, renamed := strings.Cut(base, "#"); renamed {
			base, alias = before, after
		}
	}
	folder := "files"
	switch kind {
	case "cache":
		folder = kind
	case "pyfiles":
		if path.Ext(base) != ".py" {
			folder = "includes"
		}
	case "files", "archives":
	case "jars", "classes":
		// Many jobs ship a jar that they never call. Whatever would call it is refused by name.
		return write(io.Discard)
	default:
		return sparkerr.Unsupported("artifacts of the kind %s", kind)
	}
	if !isFileName(alias) {
		return invalidArtifact(name, "its name must be a plain file name")
	}
	if err := os.MkdirAll(filepath.Join(c.artifacts, folder), 0o700); err != nil {
		return err
	}
	staged, err := os.CreateTemp(c.artifacts, "upload-")
	if err != nil {
		return err
	}
	defer func() { _, _ = staged.Close(), os.Remove(staged.Name()) }()
	if err := write(staged); err != nil {
		return err
	}
	target := filepath.Join(c.artifacts, folder, alias)
	if kind == "archives" {
		return unpack(ctx, staged, base, target)
	}
	return errors.Join(staged.Chmod(0o700), os.Rename(staged.Name(), target))
}

func isFileName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.Contains(name, "/")
}

func (c *client) artifactStatus(_ context.Context, request *pb.ArtifactStatusesRequest) (*pb.ArtifactStatusesResponse, error) {
	statuses := map[string]*pb.ArtifactStatusesResponse_ArtifactStatus{}
	for _, name := range request.GetNames() {
		statuses[name] = &pb.ArtifactStatusesResponse_ArtifactStatus{}
		if hash, cached := strings.CutPrefix(name, "cache/"); cached && isFileName(hash) {
			_, err := os.Stat(filepath.Join(c.artifacts, name))
			statuses[name].Exists = err == nil
		}
	}
	return &pb.ArtifactStatusesResponse{Statuses: statuses}, nil
}

// CachedArtifact returns the part of a local relation that the client uploaded under a hash.
func (c *client) CachedArtifact(hash string) ([]byte, error) {
	if !isFileName(hash) {
		return nil, convert.InvalidPlan("%q is not a hash", hash)
	}
	data, err := os.ReadFile(filepath.Join(c.artifacts, "cache", hash))
	if err != nil {
		return nil, convert.InvalidPlan("this session has no local data with the hash %s", hash)
	}
	return data, nil
}
