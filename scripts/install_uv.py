"""Install the uv that uv.lock pins, as the file named on the command line.

Only the standard library is used: a distribution's Python may have neither pip nor venv.
"""

import hashlib
import io
import platform
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

LOCK_FILE = Path(__file__).parent.parent / "uv.lock"
# The musl build is linked statically, so it runs on any Linux.
WHEEL_TAGS = {"Linux": "musllinux", "Darwin": "macosx"}


def pinned_wheel() -> dict[str, str]:
    system, machine = platform.system(), platform.machine()
    packages = tomllib.loads(LOCK_FILE.read_text(encoding="utf-8"))["package"]
    wheels: list[dict[str, str]] = next(package["wheels"] for package in packages if package["name"] == "uv")
    for wheel in wheels:
        if WHEEL_TAGS.get(system, system) in wheel["url"] and wheel["url"].endswith(f"_{machine}.whl"):
            return wheel
    sys.exit(f"There is no ready-made uv for {system} on {machine}. Install uv, then run make again.")


def download(wheel: dict[str, str]) -> bytes:
    try:
        with urllib.request.urlopen(wheel["url"], timeout=60) as response:
            content: bytes = response.read()
    except OSError as error:
        sys.exit(f"Cannot download uv: {error}. Install uv, then run make again.")
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit(f"{wheel['url']} does not have the hash that uv.lock records.")
    return content


def install(target: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(download(pinned_wheel()))) as wheel:
        program = wheel.read(next(name for name in wheel.namelist() if name.endswith("/scripts/uv")))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(program)
    target.chmod(0o755)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
