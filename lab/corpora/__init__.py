"""The bundled corpus: programs.jar, which scripts/build_jars.py builds from the sources in programs/."""
