"""The bundled corpora: the jars that scripts/build_jars.py builds from programs/ and everyday/."""
