"""Builds the binary into the wheel. GOOS and GOARCH choose another platform than this one."""

import os
import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one Linux wheel serves glibc and musl. Go needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
}


class GoBuild(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building vonk from source needs Go on the PATH: https://go.dev/dl")
        target = "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())
        if target not in PLATFORMS:
            raise RuntimeError(f"vonk runs on {', '.join(PLATFORMS)}, and not on {target}")
        self._folder = tempfile.TemporaryDirectory()
        binary = os.path.join(self._folder.name, "vonk")
        build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/vonk"]
        subprocess.run(build, cwd=self.root, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        build_data["shared_scripts"][binary] = "vonk"
        build_data.update(pure_python=False, tag=f"py3-none-{PLATFORMS[target]}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
