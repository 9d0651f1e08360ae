"""What a job can see. Every file, variable and server here is the test's own."""

import socket
from pathlib import Path

import pytest

from codebias_metrics.sandbox import Ending


def test_a_server_on_the_hosts_loopback_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        server.accept()[0].close()

        outcome = sandbox()(f"import socket; socket.create_connection({server.getsockname()!r}, 2)")

        assert "ConnectionRefusedError" in outcome.reason
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_loopback_is_the_only_interface(sandbox):
    assert sandbox()("import socket; result = [name for _, name in socket.if_nameindex()]").value == ["lo"]


def test_the_users_files_are_not_there(sandbox, tmp_path):
    private = tmp_path / "notes.txt"
    private.write_text("private")
    paths = [str(private), __file__, str(Path.cwd())]

    assert sandbox()(f"import os; result = list(filter(os.path.exists, {paths!r}))").value == []


def test_the_users_environment_is_not_there(sandbox, monkeypatch):
    monkeypatch.setenv("PLANTED", "planted-value")

    outcome = sandbox()("import subprocess; result = subprocess.check_output('env', text=True)")

    assert "HOME" in outcome.value
    assert "planted-value" not in outcome.value


def test_no_process_of_the_host_is_seen(sandbox):
    outcome = sandbox()(
        "import os; result = {int(p) for p in os.listdir('/proc') if p.isdigit()} == {1, os.getpid()}"
    )

    assert outcome.value is True


def test_only_the_scratch_folders_are_writable(sandbox):
    outcome = sandbox()("""
        import os, sys
        folders = ["/", "/dev", "/guest", "/usr/lib", *sys.path, "/scratch", "/dev/shm"]
        result = [folder for folder in folders if os.access(folder, os.W_OK)]
    """)

    assert outcome.value == ["/scratch", "/dev/shm"]


def test_a_job_is_nobody(sandbox):
    assert sandbox()("import os; result = os.getuid()").value == 65534


def test_two_sandboxes_share_no_files(sandbox):
    first, second = sandbox(), sandbox()

    assert (
        first("open('mine', 'w').close(); import os; result = os.stat('.').st_dev").value
        != second("import os; result = os.stat('.').st_dev").value
    )


@pytest.mark.parametrize(
    ("leave", "find"),
    [
        ("open('left', 'w').close()", "os.listdir()"),
        ("open('/dev/shm/left', 'w').close()", "os.listdir('/dev/shm')"),
        ("os.makedirs('a/b'); os.chmod('a', 0)", "os.listdir()"),
        ("os.chmod('.', 0o500)", "not os.access('.', os.W_OK)"),
        ("json.left = 1", "hasattr(json, 'left')"),
        ("os.environ['LEFT'] = '1'", "os.getenv('LEFT')"),
        (
            "subprocess.Popen(['sleep', '20'], start_new_session=True)",
            "sum(map(str.isdigit, os.listdir('/proc'))) > 2",
        ),
    ],
)
def test_nothing_passes_from_one_job_to_the_next(sandbox, leave, find):
    run, imports = sandbox(), "import json, os, subprocess; "

    assert run(f"{imports}{leave}; result = bool({find})").value is True
    after = run(f"{imports}result = bool({find})")
    assert (after.ending, after.value) == (Ending.FINISHED, False)


def test_every_job_has_the_same_random_draws(sandbox):
    run = sandbox()

    assert len({run("import random; result = random.random()").value for _ in range(2)}) == 1


def test_memory_that_would_outlive_a_job_is_refused(sandbox):
    assert "not implemented" in sandbox()("import os; os.memfd_create('mine')").reason
