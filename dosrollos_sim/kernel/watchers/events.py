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
    BLEW_UP,  # victim, the points lost; this or SHIELDED follows each EXPLODED
    SHIELDED,  # victim, the shield
    # Only a rulebook tells of these.
    MISSED,  # the latest roll has won nothing
    DECLINED,  # an optional choice
    GAVE,  # the seat that held it, card
    LOST,  # seat, card, which has gone under the pile
    SCORED,  # seat, points that no card brings
    SHUFFLED,
    ROLLS_ADDED,  # how many
    TURN_ENDED,  # the rolls that it had beyond the usual number, which may be fewer than none
) = np.arange(21)
