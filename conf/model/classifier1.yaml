# Ma and Huang's Classifier-1. The weights are for this verb, its class, and any verb.
kind: classifier1
alpha: 0.8
beta: 0.0
gamma: 0.2
