"""The Python side of vonk: `shim` runs a script on the engine, and `worker` runs its UDFs."""
