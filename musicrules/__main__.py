"""``python -m musicrules``."""

from musicrules.cli import main

if __name__ == "__main__":
    main()
