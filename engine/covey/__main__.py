"""python -m covey"""

from covey.cli import main

raise SystemExit(main())
