"""Tells when two linked programs are the same code."""

from hashlib import sha256
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile


def hash_of(program: Path) -> str | None:
    """Of what is loaded. None for a file that is not ELF, or that needs libraries beyond the system's."""
    digest, loaded = sha256(), 0
    try:
        with program.open("rb") as file:
            for section in (elf := ELFFile(file)).iter_sections():
                if isinstance(section, DynamicSection) and _has_own_libraries(section):
                    return None
                # The build's id covers the debugging sections too, which name the folder of the moment.
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section.name != ".note.gnu.build-id":
                    content = b"" if section["sh_type"] == "SHT_NOBITS" else section.data()
                    digest.update(
                        f"{elf['e_entry']} {section['sh_addr']} {section['sh_size']}".encode() + content
                    )
                    loaded += 1
    except (ELFError, OSError):
        return None
    return digest.hexdigest() if loaded else None


def _has_own_libraries(section: DynamicSection) -> bool:
    tags = section.iter_tags()
    return any(
        tag["d_tag"] in ("DT_RPATH", "DT_RUNPATH") or "/" in getattr(tag, "needed", "") for tag in tags
    )
