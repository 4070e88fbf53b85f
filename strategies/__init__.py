"""The shipped bots. Each file here is loaded the way a user's own is.

Stored runs know one by its name and VERSION, which stand for its ratings. Its code may change as long as those do not.
"""
