import math

import dosrollos_sim as dr
from dosrollos_sim.bots.compile.chooser import compile_chooser
from dosrollos_sim.bots.finding import gather


def test_compiled_code_names_the_c_functions_that_it_calls():
    """On Windows, that is what has numba supply them."""
    bot = dr.Bot("soft", steal=lambda table, victim, card: math.exp(card.points), explode=lambda table, victim: 0)
    assert "exp" in compile_chooser(gather([bot])[0], 64).needs
