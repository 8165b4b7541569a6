"""The driver that draws on the CPU. docs/soft.md follows a draw through these modules."""
