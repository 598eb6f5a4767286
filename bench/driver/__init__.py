"""The benchmark's driver; run.py is its command line."""
