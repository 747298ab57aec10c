package exec

// ValidatingInAnyBuild is Validating as it is with -tags invariants.
var ValidatingInAnyBuild = validating
