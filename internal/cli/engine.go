package cli

import (
	"github.com/spf13/cobra"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/session"
)

const memoryUsage = "the bound on the engine's memory, a `SIZE` such as 4g (default: most of the machine's)"

// engineFlags are the flags of every command that starts the engine.
type engineFlags struct {
	conf           []string
	memory, master string
}

func (f *engineFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.conf, "conf", "c", nil, "a Spark setting, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.memory, "memory", "", memoryUsage)
	flags.StringVar(&f.master, "master", "", "`local[N]` to use N cores (default: all)")
}

// settings returns the flags as settings. As in spark-submit, a flag wins over --conf.
func (f *engineFlags) settings() (c conf.Conf, err error) {
	for _, pair := range f.conf {
		key, value, err := splitSetting(pair)
		if err != nil {
			return c, err
		}
		if c, err = c.With(key, value); err != nil {
			return c, err
		}
	}
	for key, value := range map[string]string{session.Memory.Key: f.memory, session.Master.Key: f.master} {
		if value == "" {
			continue
		}
		if c, err = c.With(key, value); err != nil {
			return c, err
		}
	}
	return c, nil
}
