"""The shipped bots. Each file here is loaded the way a user's own is."""
