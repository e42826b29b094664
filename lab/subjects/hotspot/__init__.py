"""A real JDK: its profiles as corpora (docs/corpora.md), and its C2 as a subject (docs/hotspot.md)."""
