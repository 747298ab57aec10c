// Package warning carries warnings about a user's data to whoever made the request that found them.
package warning

import (
	"context"
	"fmt"
	"os"
)

type receiverKey struct{}

// SendTo returns a context whose warnings go to receive, which tasks may call concurrently.
func SendTo(ctx context.Context, receive func(text string)) context.Context {
	return context.WithValue(ctx, receiverKey{}, receive)
}

// Issue sends a warning to the context's receiver or, if it has none, to standard error.
func Issue(ctx context.Context, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if receive, ok := ctx.Value(receiverKey{}).(func(string)); ok {
		receive(text)
		return
	}
	fmt.Fprintln(os.Stderr, "vonk: warning: "+text)
}
