package builtin

import (
	_ "vonk/internal/engine/format/csv"
	_ "vonk/internal/engine/format/json"
)
