"""A real JDK: its profiles as corpora, and its C2 as a subject. docs/hotspot.md has both."""
