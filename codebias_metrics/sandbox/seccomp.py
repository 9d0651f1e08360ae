"""A system call filter for what namespaces and resource limits leave open."""

import errno
import platform
import socket
import struct

from codebias_metrics.sandbox.jobs import SandboxError

_MACHINES = ("x86_64", "aarch64")
# Each pair is in the order of _MACHINES.
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_SOCKET = (41, 198)
_REFUSED = {
    # They outlive the job that made them.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    # The user's session keyring is inherited.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Memory outside the address space limit.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    # Its requests bypass this filter.
    "io_uring_setup": (425, 425),
}
_FIRST_X32_CALL = 0x40000000

# Classic BPF, over the kernel's struct seccomp_data.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def compiled_filter() -> bytes:
    if platform.machine() not in _MACHINES:
        raise SandboxError(f"The sandbox runs on {' and '.join(_MACHINES)}, not on {platform.machine()}.")
    column = _MACHINES.index(platform.machine())
    # An instruction is (operation, instructions to skip if true, to skip if false, operand).
    program = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, _AUDIT_ARCH[column]), _REFUSE]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), _REFUSE]
    for numbers in _REFUSED.values():
        program += [(_IF_EQUAL, 0, 1, numbers[column]), _REFUSE]
    # A virtual machine's sockets to its host belong to no network namespace.
    program += [(_IF_EQUAL, 0, 3, _SOCKET[column]), (_LOAD, 0, 0, _FIRST_ARGUMENT)]
    program += [(_IF_EQUAL, 0, 1, socket.AF_VSOCK), _REFUSE, _ALLOW]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
