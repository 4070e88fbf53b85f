"""The table in a browser: a server, and its page in `static/`."""
