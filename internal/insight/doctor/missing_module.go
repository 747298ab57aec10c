package doctor

import (
	"regexp"
)

var missingModule = &Rule{
	ID:              "missing-module",
	Sign:            "A task raises `ModuleNotFoundError`: the Python that runs UDFs lacks a package or a file that the driver has.",
	Fix:             "Ship the environment with `--archives`, or your own files with `--py-files`.",
	Picture:         StagePicture,
	errorPattern:    regexp.MustCompile(`ModuleNotFoundError|ImportError: No module named`),
	describeFailure: describeMissingModule,
}

var moduleName = regexp.MustCompile(`No module named '?([\w.]+)`)

func describeMissingModule(r *run, cause *failure, f *Finding) {
	module := "a module"
	if match := moduleName.FindStringSubmatch(cause.text); match != nil {
		module = "`" + match[1] + "`"
	}
	f.summarize("%s fails because Python cannot import %s.", cause.place(), module)
	f.addEvidence("%s", headline(cause.text))
	if r.OnCluster() && !cause.inScript {
		f.addFix("Ship an environment that has %s: `venv-pack -o env.tar.gz`, then "+
			"`--archives env.tar.gz#env --conf spark.pyspark.python=./env/bin/python`", module)
	} else {
		f.addFix("Install the package that has %s in the Python that runs the job, which `PYSPARK_PYTHON` names.", module)
	}
	f.addFix("If it is your own code, ship it with the job: `--py-files code.zip`")
}
