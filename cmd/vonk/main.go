// Command vonk runs PySpark jobs and says why they are slow.
package main

import (
	"os"

	"vonk/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
