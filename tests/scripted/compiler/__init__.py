"""A stand-in for lab/compiler that speaks docs/protocol.md, quickly, and misbehaves on request."""
