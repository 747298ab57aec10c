// Command vonk runs PySpark jobs and says why they are slow.
package main

import (
	"os"

	"vonk/internal/cli"
	_ "vonk/internal/storage/object" // here, so that no package's tests build it
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
