# Ma and Huang's Classifier-3. The weights are for this verb, its class, and any verb.
kind: classifier3
alpha: 0.5
beta: 0.3
gamma: 0.2
