"""What the kernel tells a watcher through `hooks.note`, and the two numbers that come with each event."""

import numpy as np

# numpy integers, because numba would compile a watcher once for each plain one.
(
    TURNED_UP,  # place, card
    ROLLED,  # the places whose number came up
    WON,  # place, card
    STOLE,  # victim, card
    STEAL_LAPSED,
    EXPLODED,  # victim, whether a shield took the blow
    EXPLOSION_LAPSED,
    SETTLED,  # all steps but the check for a winner are done
    CHOSE,  # the option picked, if any, which is about to be carried out
    CLEARED,  # place, card
    EXTRA_ROLLS,  # how many
) = np.arange(11)
