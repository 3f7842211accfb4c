#!/usr/bin/env python3
"""Writes one offline HTML report of the bundled runs and yours."""

from gpu_memory_layout.launch import launch

if __name__ == "__main__":
    launch("report")
