# accelerate launch --config_file one-gpu.yaml -m tropes_apps train MODEL --data DIR --output DIR
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
mixed_precision: "no"  # The recipe's `precision` decides.
use_cpu: false
