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

// Kubernetes writes the size as a fragment of the Spark operator's SparkApplication.
func (s *Size) Kubernetes() string {
	var out strings.Builder
	field := func(name string, f Figure) {
		value := f.Format(f.Value)
		if strings.HasPrefix(name, "memory") {
			value = `"` + value + `"`
		}
		fmt.Fprintf(&out, "    # %s\n    %s: %s\n", f.comment(), name, value)
	}
	out.WriteString("spec:\n  driver:\n")
	field("cores", s.DriverCores)
	field("memory", s.DriverMemory)
	field("memoryOverhead", s.DriverOverhead)
	out.WriteString("  executor:\n")
	field("cores", s.ExecutorCores)
	field("memory", s.ExecutorMemory)
	field("memoryOverhead", s.ExecutorOverhead)
	if strings.HasSuffix(s.Executors.Key, "maxExecutors") {
		out.WriteString("  dynamicAllocation:\n    enabled: true\n")
		field("maxExecutors", s.Executors)
	} else {
		field("instances", s.Executors)
	}
	return out.String()
}

func (f Figure) comment() string {
	if f.Supported {
		return fmt.Sprintf("was %s. %s", f.Format(f.Current), f.Reason)
	}
	return "not measured. " + f.Reason
}
