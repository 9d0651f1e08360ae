import asyncio
from contextlib import suppress
from pathlib import Path

import pytest

from codebias_metrics.sandbox import SandboxError
from codebias_metrics.sandbox.chosen_packages import installation
from codebias_metrics.sandbox.jobs import MIB
from codebias_metrics.sandbox.machine import OUTPUT_BYTES, Machine, MachineSettings
from codebias_metrics.sandbox.view import View
from tests.support.chat_server import chat_server


def on_a_machine(work, **settings):
    async def run():
        async with Machine(MachineSettings(**settings)) as machine:
            return await work(machine)

    return asyncio.run(run())


def outputs(*commands, **settings):
    async def work(machine):
        return [await machine.run(command) for command in commands]

    return on_a_machine(work, **settings)


def test_files_and_background_processes_last_from_one_command_to_the_next():
    first, second = outputs(
        "mkdir /app; sleep 600 & echo $! > /app/pid; echo oh > /dev/stderr; exit 3",
        "kill $(cat /app/pid) && echo ended",
    )
    assert (first, second) == ((3, "", "oh\n"), (0, "ended\n", ""))


def test_a_cancelled_command_ends_with_its_children():
    async def work(machine):
        sleeping = asyncio.create_task(machine.run("sleep 600 & echo $! > /tmp/pid; wait"))
        await machine.run("until [ -s /tmp/pid ]; do sleep 0.05; done")
        sleeping.cancel()
        with suppress(asyncio.CancelledError):
            await sleeping
        return await machine.run("timeout 20 tail --pid $(cat /tmp/pid) -s 0.05 -f /dev/null")

    assert on_a_machine(work).status == 0


def test_it_has_the_chosen_packages_and_nothing_else_of_the_host(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED_KEY", "sk-planted")
    (tmp_path / "planted").write_text("x")
    listed, hidden, environment, written = outputs(
        "python -c 'import importlib.metadata as m; print(*sorted(d.name for d in m.distributions()))'",
        f"ls {tmp_path}; find / -xdev -iname '*codebias*'; python -c 'import yaml; print(yaml)'",
        "env; cat /proc/*/environ",
        "touch /usr/bin/new",
        packages=("jinja2",),
    )
    assert listed.stdout.lower() == "jinja2 markupsafe\n"
    assert hidden.stdout == ""
    assert "sk-planted" not in environment.stdout
    assert "Read-only" in written.stderr


def test_it_reaches_only_the_port_that_it_is_given():
    def fetch(server):
        code = f"import urllib.request as r; print(r.urlopen('{server.url}/models').read().decode())"
        return f'python -c "{code}"'

    pages = {"/v1/models": {"data": []}}
    with chat_server(str, pages=pages) as allowed, chat_server(str, pages=pages) as other:
        reached, refused = outputs(fetch(allowed), fetch(other), port=allowed.server_address[1])
        [closed] = outputs(fetch(allowed))
    assert reached.stdout == '{"data": []}\n'
    assert "refused" in refused.stderr
    assert "refused" in closed.stderr


def test_storage_memory_and_output_are_capped_and_it_goes_on():
    filled, allocated, talked, after = outputs(
        "for name in a b; do head -c 6M /dev/zero > /$name; done",
        "python -c 'bytearray(300 * 2**20)'",
        f"head -c {OUTPUT_BYTES + MIB} /dev/zero; printf end",
        "echo well",
        storage_bytes=8 * MIB,
        memory_bytes=200 * MIB,
    )
    assert "No space left" in filled.stderr
    assert "MemoryError" in allocated.stderr
    assert (len(talked.stdout), talked.stdout[-3:]) == (OUTPUT_BYTES, "end")
    assert after.stdout == "well\n"


def test_files_go_in_and_out_whole(tmp_path):
    content = bytes(range(256)) * 1000
    (tmp_path / "a file").write_bytes(content)

    async def work(machine):
        await machine.put_folder(tmp_path, "/one/two")
        await machine.put_file(tmp_path / "a file", "/three/it's")
        with pytest.raises(SandboxError, match="No such file"):
            await machine.output_of("cat /absent")
        with await machine.output_of("cat /one/two/* /three/*") as file:
            return file.read()

    assert on_a_machine(work) == content * 2


def test_a_package_that_is_not_installed_is_named():
    with pytest.raises(SandboxError, match="'not-installed-here'"):
        outputs("true", packages=("not-installed-here",))


def test_a_python_in_a_folder_of_our_name_is_seen_under_another(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_config_var", lambda name: 0)
    prefix = Path("/home/ana/codebias-main/.tools/harbor")
    view = View(prefix / "bin/python", {prefix / "lib": tmp_path}, [prefix / "lib/python3/site-packages"])
    installed = installation(view, [])
    assert installed.python == "/home/ana/project/.tools/harbor/bin/python"
    assert "codebias" not in repr(installed).replace(str(tmp_path), "")
