"""vonk sql, in pipes and on a terminal."""

import os
import pty
import subprocess

from harness import Vonk


def test_a_script_stops_at_its_first_error_and_names_the_line(vonk: Vonk) -> None:
    (vonk.folder / "q.sql").write_bytes(b"\xef\xbb\xbfSELECT 1, '${day}';\r\n-- a; b\r\nSELECT nope;\r\nSELECT 2")
    done = vonk("sql", "-f", "q.sql", "-c", "day=Monday", code=1)
    assert done.stdout == "1\tMonday\n"
    assert done.stderr.startswith("vonk: q.sql:3: [UNRESOLVED_COLUMN")


def test_a_reader_that_leaves_early_ends_it_quietly(vonk: Vonk) -> None:
    done = vonk("-c", '"$0" sql -e "SELECT * FROM range(10000000000)" | head -n 1', vonk.binary, program="sh")
    assert (done.stdout, done.stderr) == ("0\n", "")
    assert vonk.events("ApplicationEnd")


def test_a_value_past_the_bound_names_the_flag_to_raise(vonk: Vonk) -> None:
    for value in ("repeat(string(id), 400000000)", "sequence(id, 200000000)"):
        assert "Raise --memory" in vonk("sql", "--memory", "128m", "-e", f"SELECT {value} FROM range(1)", code=1).stderr


def test_the_shell_remembers_the_statements_of_the_one_before(vonk: Vonk) -> None:
    for keys in (b"SELECT 6 *\r7;\r", b"\x1b[A\r"):
        screen, terminal = pty.openpty()
        with subprocess.Popen(
            [vonk.binary, "sql"], cwd=vonk.folder, env=vonk.env, stdin=terminal, stdout=terminal, stderr=terminal
        ) as shell:
            os.close(terminal)
            try:
                for awaited, typed in ((b"> ", keys), (b"|42 ", b"exit\r")):
                    shown = b""
                    while awaited not in shown:
                        shown += os.read(screen, 1000)
                    os.write(screen, typed)
                assert shell.wait(60) == 0
            finally:
                shell.kill()
        os.close(screen)


def test_completion_knows_the_engines(vonk: Vonk) -> None:
    assert vonk("__complete", "run", "--engine", "").stdout.startswith("vonk\nspark\n")
