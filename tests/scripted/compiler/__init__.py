"""A stand-in for lab/compiler that speaks docs/subjects.md, quickly, and misbehaves on request."""
