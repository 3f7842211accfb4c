#!/usr/bin/env python3
"""Says which cases got faster or slower between two runs."""

from gpu_memory_layout.launch import launch

if __name__ == "__main__":
    launch("compare")
