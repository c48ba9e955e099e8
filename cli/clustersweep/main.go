// Command clustersweep finds what deleted Kubernetes clusters left in AWS, and removes it in dependency order.
package main

import (
	"os"

	"github.com/clustersweep/clustersweep/cli"
)

func main() { os.Exit(cli.Main()) }
