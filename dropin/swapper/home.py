"""Where this copy of ccsched has its parts, in a checkout or installed."""

import os

from swapper.files import DROPINS

IS_CHECKOUT = os.path.isfile(os.path.join(os.path.dirname(DROPINS), "Cargo.toml"))
# The checkout, or the prefix that holds share/ccsched/dropin.
ROOT = os.path.normpath(os.path.join(DROPINS, *[os.pardir] * (1 if IS_CHECKOUT else 3)))
INCLUDE = os.path.join(ROOT, "include")
# The folder of LICENSE and docs.
PAPERS = ROOT if IS_CHECKOUT else os.path.join(ROOT, "share", "doc", "ccsched")
