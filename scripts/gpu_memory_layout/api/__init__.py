"""The Python API. A call becomes a manifest and a command line (job.py), which the executable runs as a long-lived
process (worker.py). The executable applies every rule and names the winners; result.py only holds what it wrote."""
