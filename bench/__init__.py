"""Benchmarks of vonk against Apache Spark, Sail and DuckDB. Run `python -m bench --help`."""
