# Ma and Huang's HMM-2, reconstructed: a nominalised state for each verb class.
kind: hmm2
