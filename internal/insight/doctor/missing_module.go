package doctor

import "regexp"

var missingModule = &Rule{
	ID:     "missing-module",
	Sign:   "A task raises `ModuleNotFoundError`: the Python that runs UDFs lacks a package or a file that the driver has.",
	Remedy: "Ship the environment with `--archives`, or your own files with `--py-files`.",
	find:   reportFailures("missing-module", describeMissingModule),
}

var moduleName = regexp.MustCompile(`No module named '?([\w.]+)`)

func describeMissingModule(r *run, cause *failure, f *Finding) {
	module := "a module"
	if match := moduleName.FindStringSubmatch(cause.text); match != nil {
		module = "`" + match[1] + "`"
	}
	f.say("%s fails because Python cannot import %s.", cause.where(), module)
	f.note("%s", headline(cause.text))
	if r.Local() || r.vonk || cause.inScript {
		f.fix("Install the package that has %s in the Python that runs the job, which `PYSPARK_PYTHON` names.", module)
	} else {
		f.fix("Ship an environment that has %s: `venv-pack -o env.tar.gz`, then "+
			"`--archives env.tar.gz#env --conf spark.pyspark.python=./env/bin/python`", module)
	}
	f.fix("If it is your own code, send it along: `--py-files code.zip`")
}
