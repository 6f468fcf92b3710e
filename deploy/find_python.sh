#!/bin/sh
# Prints the first of these commands that is a Python for which onnxruntime has a wheel, or says why none is.
# Left to pip, the error would only be that no version of onnxruntime matches.

check='
import platform, sys
number = lambda text: tuple(int(part) for part in text.split(".")[:2] if part.isdigit())
system, machine, (libc, libc_version) = platform.system(), platform.machine(), platform.libc_ver()
if platform.python_implementation() != "CPython" or not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit("is %s %s" % (platform.python_implementation(), platform.python_version()))
if system == "Darwin" and (machine != "arm64" or number(platform.mac_ver()[0]) < (14,)):
    sys.exit("is for macOS %s on %s" % (platform.mac_ver()[0], machine))
if system == "Linux" and (libc != "glibc" or number(libc_version) < (2, 28)):
    sys.exit("uses %s %s" % (libc or "musl, as on Alpine", libc_version))
if system not in ("Darwin", "Linux") or machine not in ("x86_64", "aarch64", "arm64"):
    sys.exit("is for %s on %s" % (system, machine))
'
reasons=
for name in "$@"; do
  command -v "$name" >/dev/null || continue
  reason=$("$name" -c "$check" 2>&1) && echo "$name" && exit
  reasons="$reasons
  $name $reason"
done
echo "onnxruntime, which runs the embedding model, needs Python 3.11 to 3.14, on Linux with glibc 2.28 or newer
(x86-64 or ARM64) or on macOS 14 or newer with Apple silicon.${reasons:- No Python is on PATH.}
Name another with make PYTHON=path, after deleting .venv, or use deploy/Dockerfile." >&2
exit 1
