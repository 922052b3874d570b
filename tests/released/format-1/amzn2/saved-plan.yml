---
# cudafit plan, format 1
nvidia_driver_version: 470.256.02
nvidia_driver_flavor: proprietary
nvidia_driver_source: runfile
cuda_toolkit_version: 11.4.4
cuda_toolkit_components: compiler
cudnn_version: 8.7.0.84
