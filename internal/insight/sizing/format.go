package sizing

import (
	"fmt"
	"strings"
)

// Conf writes the size as spark-submit flags, one a line, under comments that give the reasons.
func (s *Size) Conf() string {
	var reasons, flags strings.Builder
	for _, f := range s.Figures() {
		fmt.Fprintf(&reasons, "# %s: %s\n", f.Key, f.comment())
		fmt.Fprintf(&flags, "--conf %s=%s\n", f.Key, f.Format(f.Value))
	}
	return reasons.String() + flags.String()
}

func (f Figure) comment() string {
	if f.Supported {
		return fmt.Sprintf("was %s. %s", f.Format(f.Current), f.Reason)
	}
	return "not measured. " + f.Reason
}
