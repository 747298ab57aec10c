package doctor

import (
	"regexp"
)

var notSerializable = &Rule{
	ID: "not-serializable",
	Sign: "A function that is sent to tasks captures something that cannot be serialized: " +
		"a connection, a lock, the session, or `self` with one of them.",
	Fix:             "Create the object inside the function, once per partition.",
	Picture:         StagePicture,
	errorPattern:    regexp.MustCompile(`NotSerializableException|Task not serializable|PicklingError|cannot pickle|can't pickle`),
	describeFailure: describeNotSerializable,
}

func describeNotSerializable(_ *run, cause *failure, f *Finding) {
	f.summarize("%s fails because a function captures an object that cannot be serialized.", cause.place())
	f.addEvidence("%s", headline(cause.text))
	f.addFix("Create the connection, client or lock inside the function; " +
		"with `mapInPandas` or `foreachPartition` that happens once per partition.")
	f.addFix("Copy the fields that it needs into local variables, so that it does not capture `self` or the session.")
}
