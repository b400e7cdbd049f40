# Ma and Huang's HMM-1, reconstructed: one nominalised state for all verbs.
kind: hmm1
