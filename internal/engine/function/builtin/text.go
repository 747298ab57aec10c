package builtin

import (
	_ "vonk/internal/engine/function/datetime"
)
