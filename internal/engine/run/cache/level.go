package cache

import (
	"fmt"
	"strings"
)

// Level is Spark's storage level. In one process, only whether it allows memory and disk makes a difference.
type Level struct {
	Disk, Memory, OffHeap, Deserialized bool
	Replication                         int
}

// DefaultLevel is the level of cache().
var DefaultLevel = Level{Disk: true, Memory: true, Deserialized: true, Replication: 1}

func (l Level) keepsRows() bool { return l.Memory || l.OffHeap || l.Disk }

func (l Level) isDiskOnly() bool { return l.Disk && !l.Memory && !l.OffHeap }

// text formats the level as Spark's plans do.
func (l Level) text() string {
	var words []string
	add := func(isSet bool, word string) {
		if isSet {
			words = append(words, word)
		}
	}
	add(l.Disk, "disk")
	add(l.Memory, "memory")
	add(l.OffHeap, "offheap")
	add(l.Deserialized, "deserialized")
	return fmt.Sprintf("StorageLevel(%s, %d replicas)", strings.Join(words, ", "), l.Replication)
}
