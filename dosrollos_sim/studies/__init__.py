"""The questions that users ask, a module each. Each builds matches, plays them and returns a report."""
