# Ma and Huang's Classifier-2. The weights are for this verb, its class, and any verb.
kind: classifier2
alpha: 0.0
beta: 0.8
gamma: 0.2
