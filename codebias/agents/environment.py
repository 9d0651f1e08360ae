"""A Harbor environment on our sandbox: `harbor run -e codebias.agents.environment:Bubblewrap`."""

import asyncio
import shlex
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.environments.options import EnvironmentOptions
from harbor.environments.tar_transfer import extract_dir
from pydantic import Field

from codebias.agents.layout import ARCHIVE, FIRST_COMMIT, PINNED
from codebias_common.errors import CodebiasError
from codebias_metrics.sandbox.jobs import MIB
from codebias_metrics.sandbox.machine import Machine, MachineSettings


class Options(EnvironmentOptions):  # type: ignore[misc]
    port: int | None = Field(
        default=None,
        ge=1024,
        le=65535,
        description="A port of 127.0.0.1 that the agent may reach: its model's.",
    )
    packages: str = Field(
        default="",
        description="Further installed packages for the agent, separated by commas: mini-swe-agent.",
    )


class Bubblewrap(BaseEnvironment):  # type: ignore[misc]
    """It builds no image. It does what our two Dockerfiles do, with the packages of Harbor's own Python."""

    options_model = Options
    _machine: Machine | None = None

    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(disable_internet=True)

    @property
    def _is_verifiers(self) -> bool:
        return bool((self.environment_dir / ARCHIVE).is_file())

    def _validate_definition(self) -> None:
        if not (self.environment_dir.parent / "tests" / ARCHIVE).is_file():
            raise CodebiasError(
                f"{self.environment_dir.parent}: is not a task of `codebias agents build`, and this "
                "environment runs no others."
            )

    async def start(self, force_build: bool) -> None:
        memory = (self.task_env_config.memory_mb or 0) * MIB or MachineSettings.memory_bytes
        if self._is_verifiers:
            settings = MachineSettings(tuple(PINNED), may_nest=True, memory_bytes=memory)
        else:
            extra = [name.strip() for name in self.options.packages.split(",") if name.strip()]
            settings = MachineSettings((*PINNED, *extra), port=self.options.port, memory_bytes=memory)
        self._machine = machine = Machine(settings)
        await machine.start()
        await machine.run("mkdir -p /app /logs/agent /logs/verifier /logs/artifacts")
        if self._is_verifiers:
            await machine.put_folder(self.environment_dir, "/tests")
        else:
            await machine.put_folder(self.environment_dir / "app", "/app")
            if shutil.which("git"):
                await machine.run(f"cd /app && {FIRST_COMMIT}")

    async def stop(self, delete: bool) -> None:
        if self._machine:
            self._machine.stop()

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        """There is one user, who may write everywhere but to the system's folders."""
        # The agent may have removed /app, and its logs are still to be fetched.
        start = f"cd {shlex.quote(cwd)} || exit" if cwd else "cd /app 2>/dev/null"
        try:
            async with asyncio.timeout(timeout_sec):
                finished = await self._running.run(f"{start}\n{command}", self._merge_env(env))
        except TimeoutError:
            # As Harbor's Docker environment has it.
            raise RuntimeError(f"Command timed out after {timeout_sec} seconds") from None
        return ExecResult(stdout=finished.stdout, stderr=finished.stderr, return_code=finished.status)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        await self._running.put_file(Path(source_path), str(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        await self._running.put_folder(Path(source_dir), str(target_dir))

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        with await self._running.output_of(f"cat {shlex.quote(str(source_path))}") as content:
            Path(target_path).parent.mkdir(parents=True, exist_ok=True)
            with Path(target_path).open("wb") as file:
                shutil.copyfileobj(content, file)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        # Status 1 says only that a log grew meanwhile.
        command = f"tar -cf - -C {shlex.quote(str(source_dir))} . || [ $? = 1 ]"
        with await self._running.output_of(command) as archive:
            extract_dir(archive, target_dir)

    @property
    def _running(self) -> Machine:
        if not self._machine:
            raise CodebiasError("The environment has not been started.")
        return self._machine
