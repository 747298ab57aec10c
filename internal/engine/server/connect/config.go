package connect

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/server/convert"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
)

// clientDefaults are the defaults that the client must see in another form than Spark records them.
var clientDefaults = map[string]string{
	"spark.sql.connect.serverStacktrace.enabled": "false",      // vonk has no JVM's stack to show
	"spark.sql.session.localRelationSizeLimit":   "3221225472", // some clients read it as a plain number
}

// setting returns the value of a key or its default, or nil if it has neither.
func setting(c conf.Conf, key string) *string {
	if _, chosen := c.Chosen(key); !chosen && clientDefaults[key] != "" {
		return new(clientDefaults[key])
	}
	if value, known := c.Get(key); known {
		return &value
	}
	return nil
}

// configure applies an option of a session's builder. Spark only warns of one that it cannot apply. Here a value that is
// refused or invalid is an error, since the job would otherwise go on to compute something else.
func (c *client) configure(key, value string) (warnings []string, err error) {
	before, _ := c.session.Conf().Get(key)
	if value != before && session.ComesTooLate(key) {
		warning := key + " is fixed when the application starts, so the builder's value is not used. Set it with --conf."
		warnings = []string{convert.ValidText(warning)}
		// Spark's server drops the value. A script may have stopped its application, and so be choosing for the next.
		if !c.session.Script && conf.KindOf(key) == conf.Application {
			_, err := c.session.Conf().With(key, value)
			return warnings, err
		}
	}
	return warnings, c.session.Configure(key, value)
}

func (c *client) set(pair *pb.KeyValue, fromBuilder bool) (warnings []string, err error) {
	if fromBuilder {
		return c.configure(pair.GetKey(), pair.GetValue())
	}
	return nil, c.session.Set(pair.GetKey(), pair.GetValue())
}

func (c *client) config(_ context.Context, request *pb.ConfigRequest) (*pb.ConfigResponse, error) {
	response := &pb.ConfigResponse{}
	current := c.session.Conf()
	answer := func(key string, value *string) {
		response.Pairs = append(response.Pairs, &pb.KeyValue{Key: key, Value: value})
	}
	switch x := request.GetOperation().GetOpType().(type) {
	case *pb.ConfigRequest_Operation_Set:
		for _, pair := range x.Set.GetPairs() {
			warnings, err := c.set(pair, x.Set.GetSilent())
			if err != nil {
				return nil, err
			}
			response.Warnings = append(response.Warnings, warnings...)
		}
	case *pb.ConfigRequest_Operation_Unset:
		for _, key := range x.Unset.GetKeys() {
			if err := c.session.Unset(key); err != nil {
				return nil, err
			}
		}
	case *pb.ConfigRequest_Operation_Get:
		for _, key := range x.Get.GetKeys() {
			value := setting(current, key)
			if kind := conf.KindOf(key); value == nil && kind != conf.Session && kind != conf.Static {
				return nil, sparkerr.NoSuchElement.New("SQL_CONF_NOT_FOUND",
					"The setting %q cannot be found: it is not set and has no default.", key)
			}
			answer(key, value)
		}
	case *pb.ConfigRequest_Operation_GetOption:
		for _, key := range x.GetOption.GetKeys() {
			answer(key, setting(current, key))
		}
	case *pb.ConfigRequest_Operation_GetWithDefault:
		for _, pair := range x.GetWithDefault.GetPairs() {
			if value, isSet := current.Chosen(pair.GetKey()); isSet {
				answer(pair.GetKey(), &value)
			} else {
				answer(pair.GetKey(), pair.Value)
			}
		}
	case *pb.ConfigRequest_Operation_GetAll:
		set := current.Values()
		for _, key := range slices.Sorted(maps.Keys(set)) {
			if rest, matches := strings.CutPrefix(key, x.GetAll.GetPrefix()); matches {
				answer(rest, new(set[key]))
			}
		}
	case *pb.ConfigRequest_Operation_IsModifiable:
		for _, key := range x.IsModifiable.GetKeys() {
			answer(key, new(strconv.FormatBool(session.IsModifiable(key))))
		}
	default:
		return nil, convert.Refusal(request.GetOperation(), "op_type")
	}
	return response, nil
}
