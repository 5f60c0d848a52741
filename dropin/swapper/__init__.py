"""The parts of swap.py. They run on Python 2.7 too, since the engine's own tools need that."""
