package builtin

import (
	_ "vonk/internal/engine/function/aggregate"
	_ "vonk/internal/engine/function/cast"
	_ "vonk/internal/engine/function/conditional"
	_ "vonk/internal/engine/function/hash"
	_ "vonk/internal/engine/function/jsonpath"
	_ "vonk/internal/engine/function/misc"
	_ "vonk/internal/engine/function/numeric"
	_ "vonk/internal/engine/function/operator"
	_ "vonk/internal/engine/function/random"
	_ "vonk/internal/engine/function/sketch"
	_ "vonk/internal/engine/function/variant"
	_ "vonk/internal/engine/function/window"
	_ "vonk/internal/engine/function/xml"
)
