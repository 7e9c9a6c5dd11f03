# On each machine, with its own rank and the address of machine 0. --output must be on a shared file system.
# accelerate launch --config_file several-machines.yaml --machine_rank 0 --main_process_ip ADDRESS \
#     -m tropes_apps train MODEL ...
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 2  # One a GPU, over all machines.
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
same_network: true
mixed_precision: "no"  # The recipe's `precision` decides.
use_cpu: false
