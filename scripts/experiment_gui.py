#!/usr/bin/env python3
"""Opens a window to choose, build, run and look at experiments."""

from gpu_memory_layout.launch import launch

if __name__ == "__main__":
    launch("gui")
