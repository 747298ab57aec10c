package conf_test

import _ "vonk/internal/cli" // Only a package that is linked declares its settings.
