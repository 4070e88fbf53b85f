"""The package's version, apart so that the build can read it without importing anything."""

VERSION = "0.5.0"
__version__ = VERSION
