"""The second version of the network, by which `champion` and the bots solved from it play. It reads cards' effects."""
