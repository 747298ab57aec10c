package builtin

import (
	_ "vonk/internal/engine/function/cast"
	_ "vonk/internal/engine/function/conditional"
	_ "vonk/internal/engine/function/operator"
	_ "vonk/internal/engine/function/window"
)
