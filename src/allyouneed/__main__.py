"""`python -m allyouneed`, which is also how torchrun starts the package."""

from .cli import main

if __name__ == "__main__":
    main()
