"""`python -m tickler_cli`, which a service manager runs."""

from tickler_cli.main import main

main()
