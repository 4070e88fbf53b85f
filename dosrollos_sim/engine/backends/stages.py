"""How Python and the pausing kernel speak of a table: by a row of three numbers, its order."""

from dosrollos_sim.kernel.play import WIN

STAGE, NUMBER, OPTION = range(3)  # the columns: what is to happen or has, the game's number, and the option picked

# The kernel leaves a table at OVER, at ACT, or at LISTED: that is ACT with its options written out, and their count
# in place of an option. Python then orders one of the others: RATED has the kernel pick by the ratings, as for any
# bot, and COUNT adds a finished game to the tally.
LISTED, BEGIN, PICKED, RATED, COUNT = range(WIN + 1, WIN + 6)
