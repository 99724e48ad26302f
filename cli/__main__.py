"""`python -m glwall.cli`, which is the same as `glwall`."""

import sys

from glwall.cli.main import main

sys.exit(main())
