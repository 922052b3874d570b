---
# cudafit plan, format 1
nvidia_driver_version: 535.309.01
nvidia_driver_flavor: proprietary
nvidia_driver_source: distribution
cuda_toolkit_version: 12.2.0
cuda_toolkit_components: compiler
cudnn_version: 8.9.7.29
