"""Train and evaluate: ``python train.py experiment=twin_minexp``. The settings are in conf/."""

from evtorch.run.launch import main

if __name__ == "__main__":
    main()
