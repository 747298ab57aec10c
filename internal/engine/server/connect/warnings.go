package connect

import (
	"context"
	"fmt"
	"strings"

	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/warning"
	"vonk/internal/lists"
)

// Spark Connect has no message for a warning about a query. The stock client shows its user only three texts of the
// server's: the table of show(), an error, and the warnings of conf.set and conf.unset. So a session's warnings wait
// for the first of those. A script needs none of this, since the application's warnings are printed for it alone.

// maxWaitingWarnings bounds what is kept for a client that makes none of those calls.
const maxWaitingWarnings = 100

// waiting is what a session has yet to show. Its client's lock guards it.
type waiting struct{ warnings, hints []string }

func (c *client) newRecipient() *warning.Recipient {
	recipient := warning.NewRecipient(func(text string) { c.receive(&c.waiting.warnings, text) })
	recipient.ReceiveHint = func(text string) { c.receive(&c.waiting.hints, text) }
	return recipient
}

func (c *client) receive(queue *[]string, text string) {
	c.session.PrintWarning(text)
	if c.server.options.Script != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(*queue) < maxWaitingWarnings {
		*queue = append(*queue, text)
	}
}

func (c *client) take(queue *[]string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	texts := *queue
	*queue = nil
	return texts
}

func (c *client) takeWarningsAndHints() []string {
	return append(c.take(&c.waiting.warnings), c.take(&c.waiting.hints)...)
}

// WarningsBelowTable returns what to add to the text of show(). That is the program's output, so hints stay out of it.
func (c *client) WarningsBelowTable() string { return asLines(c.take(&c.waiting.warnings)) }

func asLines(warnings []string) string { return strings.Join(lists.Map(warnings, warning.Line), "") }

// withWarnings adds the waiting warnings to a query's error, which they often explain.
func (c *client) withWarnings(err error) error {
	if err == nil {
		return nil
	}
	if lines := asLines(c.takeWarningsAndHints()); lines != "" {
		return fmt.Errorf("%w\n%s", err, strings.TrimSuffix(lines, "\n"))
	}
	return err
}

func (c *client) configWithWarnings(ctx context.Context, request *pb.ConfigRequest) (*pb.ConfigResponse, error) {
	response, err := c.config(ctx, request)
	shown := request.GetOperation().GetSet() != nil || request.GetOperation().GetUnset() != nil
	if err == nil && shown {
		response.Warnings = append(response.Warnings, c.takeWarningsAndHints()...)
	}
	return response, err
}

func (c *client) analyzeWithWarnings(ctx context.Context, request *pb.AnalyzePlanRequest) (*pb.AnalyzePlanResponse, error) {
	response, err := c.analyzePlan(ctx, request)
	return response, c.withWarnings(err)
}
