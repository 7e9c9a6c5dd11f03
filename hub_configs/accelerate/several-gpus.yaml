# accelerate launch --config_file several-gpus.yaml --num_processes 4 -m tropes_apps train MODEL ...
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2  # One a GPU.
main_process_ip: 127.0.0.1
mixed_precision: "no"  # The recipe's `precision` decides.
use_cpu: false
