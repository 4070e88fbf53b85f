"""What a bot sees, and finding, checking and compiling bots."""
