"""The game again, bit-packed and compiled, many rounds at a time. See docs/architecture.md."""
