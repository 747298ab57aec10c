package builtin

import (
	_ "vonk/internal/engine/function/datetime"
	_ "vonk/internal/engine/function/text"
)
