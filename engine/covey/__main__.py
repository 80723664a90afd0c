"""python -m covey"""

from covey.cli import program

raise SystemExit(program())
