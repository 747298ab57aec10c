"""Prints results as Markdown tables, a row as soon as it is known."""

from __future__ import annotations

from bench.measure import Result

WIDTH = 12


class Table:
    """One suite's times, their ratios to the first engine's, and peak memory."""

    def __init__(self, title: str, engines: list[str], name_width: int) -> None:
        self.engines, self.name_width = engines, max(name_width, len("total"))
        self.rows: dict[str, dict[str, Result]] = {}
        header = [f"{name} s" for name in engines]
        header += [f"{name}/{engines[0]}" for name in engines[1:]]
        header += [f"{name} MB" for name in engines]
        print(f"\n## {title}\n")
        self._print("job", header)
        self._print("-" * self.name_width, ["-" * (WIDTH - 1) + ":"] * len(header))

    def add(self, job: str, results: dict[str, Result]) -> None:
        """Prints one job's row."""
        self.rows[job] = results
        self._print(job, self._cells(results))

    def finish(self) -> None:
        """Prints the total over the jobs that every engine got right, then the faults."""
        common = [row for row in self.rows.values() if all(e in row and not row[e].fault for e in self.engines)]
        if len(common) > 1:
            totals = {
                name: Result([sum(row[name].seconds for row in common)], max(row[name].peak_bytes for row in common))
                for name in self.engines
            }
            self._print("total", self._cells(totals))
            if len(common) < len(self.rows):
                print(f"\nThe total is over the {len(common)} of {len(self.rows)} jobs that every engine got right.")
        for job, results in self.rows.items():
            for name, result in results.items():
                if result.fault:
                    print(f"\n- {job} on {name}: {result.fault[:500]}")

    def _cells(self, results: dict[str, Result]) -> list[str]:
        right = {name: result for name, result in results.items() if not result.fault}
        base = right.get(self.engines[0])
        cells = [f"{right[e].seconds:.3f}" if e in right else "FAILED" if e in results else "" for e in self.engines]
        cells += [f"{right[e].seconds / base.seconds:.2f}" if base and e in right else "" for e in self.engines[1:]]
        return cells + [
            f"{right[e].peak_bytes >> 20}" if e in right and right[e].peak_bytes else "" for e in self.engines
        ]

    def _print(self, name: str, cells: list[str]) -> None:
        print("|", " | ".join([name.ljust(self.name_width), *(cell.rjust(WIDTH) for cell in cells)]), "|", flush=True)
