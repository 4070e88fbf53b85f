"""From tallies to estimates with intervals, as DataFrames."""
