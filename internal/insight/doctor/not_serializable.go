package doctor

var notSerializable = &Rule{
	ID:     "not-serializable",
	Sign:   "A function that is sent to tasks holds something that cannot be sent: a connection, a lock, the session, or `self` with one of them.",
	Remedy: "Create the object inside the function, once a partition.",
	find: reportFailures("not-serializable", func(_ *run, cause *failure, f *Finding) {
		f.say("%s fails because a function holds an object that cannot be sent to tasks.", cause.where())
		f.note("%s", headline(cause.text))
		f.fix("Create the connection, client or lock inside the function; with `mapInPandas` or `foreachPartition` that is once a partition.")
		f.fix("Copy the fields that it needs into local variables, so that it does not capture `self` or the session.")
	}),
}
