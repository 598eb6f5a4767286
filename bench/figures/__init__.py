"""The measured figures: how the benchmarks record them, and the manual's tables and charts of them."""
