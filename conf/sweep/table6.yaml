# @package _global_
# Table 6: all the flat features, and each left out in turn.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: flat
      without: >-
        null, Morph, Synonym, Fixed_Pair, NE, Cont_Sim, Cont_Coref, Ante_Morph, Ante_Syn, Ante_NE,
        Gram_Role, Position, NP_Def, NP_Demo, NP_First
