LEAN = 0.05


def lean(score):
    return LEAN * score
