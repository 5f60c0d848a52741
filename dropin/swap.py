#!/usr/bin/env python3
"""Swaps the scheduler of a cocos2d-x or axmol engine for ccsched's drop-in, or swaps it back."""

import os
import sys

if __name__ == "__main__":
    # Leave no compiled files in a checkout or an installed copy.
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    from swapper.command import main

    sys.exit(main())
