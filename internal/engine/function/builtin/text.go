package builtin

import (
	_ "vonk/internal/engine/function/collection"
	_ "vonk/internal/engine/function/datetime"
	_ "vonk/internal/engine/function/format"
	_ "vonk/internal/engine/function/generator"
	_ "vonk/internal/engine/function/regex"
	_ "vonk/internal/engine/function/text"
	_ "vonk/internal/engine/function/url"
)
