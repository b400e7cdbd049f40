# Needs `pip install tensorboard`.
_target_: pytorch_lightning.loggers.TensorBoardLogger
save_dir: ${hydra:runtime.output_dir}/logs
