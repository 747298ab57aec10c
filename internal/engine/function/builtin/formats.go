package builtin

import (
	_ "vonk/internal/engine/source/csv"
	_ "vonk/internal/engine/source/json"
)
