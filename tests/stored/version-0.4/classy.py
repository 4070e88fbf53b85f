import dosrollos_sim as dr

REVENGE = dr.load_bot("revenge:grudge=5")


class Taste:
    def __init__(self, lean):
        self.lean = lean

    def of(self, table, victim, card):
        return self.lean * table.stolen[victim][table.me] + REVENGE.steal(table, victim, card)


TASTE = Taste(0.1)


def steal(table, victim, card):
    return TASTE.of(table, victim, card)


def explode(table, victim):
    return table.score[victim]
