package convert

import (
	"hash/maphash"

	"google.golang.org/protobuf/proto"

	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/syntax/ast"
)

func hasPlanID(r *pb.Relation) bool { return r.GetCommon() != nil && r.GetCommon().PlanId != nil }

// pin notes that a DataFrame is the root of a request. A classic script's DataFrames are bound only once anyway.
func (c *Converter) pin(r *pb.Relation) *pb.Relation {
	if hasPlanID(r) && !c.classic {
		c.session.Pins.Add(r.GetCommon().GetPlanId())
	}
	return r
}

// seeded gives a converted DataFrame the seeds that it had before, if it is pinned.
func (c *Converter) seeded(r *pb.Relation, converted ast.Relation) ast.Relation {
	salt, pinned := c.session.Pins.Salt(r.GetCommon().GetPlanId())
	if !pinned || !hasPlanID(r) {
		return converted
	}
	// Two processes that share a session number their DataFrames alike, so the content counts too.
	return &ast.Seeded{
		Input: converted,
		Seed: func() uint64 {
			return maphash.Bytes(salt, must(proto.MarshalOptions{Deterministic: true}.Marshal(r)))
		},
	}
}
