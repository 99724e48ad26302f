import sys

from glwall.cli.main import main

sys.exit(main())
