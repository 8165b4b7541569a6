"""Pixel history and shader tracing, on the `soft` driver. See docs/debugger.md."""
