"""The driver that draws on the CPU, with machine code made for each state of the pipeline."""
