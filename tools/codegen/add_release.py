"""usage: add_release.py DROPINS HEADER SOURCE FOLDER NAME

Teaches the swap.py in the folder DROPINS a stock scheduler, by adding to its releases.txt and
outlines.txt. FOLDER is the release's drop-in. If it has none, give -, and say why in NAME.
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "dropin"))

from swapper import files, outline  # noqa: E402

if len(sys.argv) != 6:
    sys.exit(__doc__)
dropins, header, source, folder, name = sys.argv[1:]
prints = []
for path in header, source:
    statements = outline.statements_of(files.read_text(path), is_header=path == header)
    prints.append(outline.fingerprint(statements))
    with Path(dropins, "outlines.txt").open("a+") as outlines:
        outlines.seek(0)
        if prints[-1] not in outlines.read():
            print(prints[-1], outline.outline(statements), file=outlines)
with Path(dropins, "releases.txt").open("a") as releases:
    print(*prints, folder.ljust(12), name, file=releases)
