"""The first version of the network, by which `master` and the bots solved from it play."""
