import sys

from solrace_client.cli import main

sys.exit(main())
