"""Work that a run must not repeat at each start."""

from harness import Vonk


def test_the_shim_is_compiled_once_even_if_python_writes_no_bytecode(vonk: Vonk) -> None:
    vonk.env |= {"PYTHONDONTWRITEBYTECODE": "1", "HOME": str(vonk.folder), "XDG_CACHE_HOME": str(vonk.folder / "cache")}
    vonk.write("mine.py", "")
    job = vonk.write(
        "job.py",
        "import mine, os, sys, vonk.shim as s; print(os.path.exists(s.__cached__), 'compileall' in sys.modules)",
    )
    assert vonk("run", job).stdout == "True True\n"
    assert vonk("run", job).stdout == "True False\n"
    assert not (vonk.folder / "__pycache__").exists()
