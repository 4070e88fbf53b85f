import dosrollos_sim as dr

steal = dr.load_bot("master").steal


def explode(table, victim):
    return -table.score[victim]
