"""Pretrained networks. `checkpoints` and `token_map` can be imported without loading torch."""
