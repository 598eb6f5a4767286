"""Calls as people make them, through the Python package. `run_everyday.py` times them."""
