"""A value network: what it reads, the bot that plays by it, and its training."""
