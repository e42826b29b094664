"""Write the random passwords that docker-compose.yml needs into a folder, unless they are there already.

PostgreSQL keeps the password that it was first started with, so a second start must not change it.
"""

import argparse
import secrets
from pathlib import Path


def write(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.chmod(0o644)  # Each image runs as a different user. What a container mounts decides what it reads.
    draft.replace(path)


def password(path: Path) -> str:
    if not path.exists():
        write(path, secrets.token_hex(32))
    return path.read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds the folders `shared` and `web`")
    parser.add_argument("postgres", help="HOST:PORT")
    parser.add_argument("redis", help="HOST:PORT")
    arguments = parser.parse_args()
    shared, web = arguments.folder / "shared", arguments.folder / "web"

    postgres, redis = password(shared / "postgres_password"), password(shared / "redis_password")
    write(shared / "redis.conf", f"requirepass {redis}\n")
    write(shared / "lab_database_url", f"postgresql+psycopg://lab:{postgres}@{arguments.postgres}/lab")
    write(shared / "lab_broker_url", f"redis://:{redis}@{arguments.redis}/0")
    password(web / "lab_secret_key")


if __name__ == "__main__":
    main()
