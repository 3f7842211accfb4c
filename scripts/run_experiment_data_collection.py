#!/usr/bin/env python3
"""Runs experiments and archives each one's raw JSON."""

from gpu_memory_layout.launch import launch

if __name__ == "__main__":
    launch("collect")
