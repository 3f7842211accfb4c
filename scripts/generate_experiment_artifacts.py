#!/usr/bin/env python3
"""Turns archived runs into CSV, charts and results.md."""

from gpu_memory_layout.launch import launch

if __name__ == "__main__":
    launch("artifacts")
