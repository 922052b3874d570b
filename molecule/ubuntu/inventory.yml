---
all:
  hosts:
    focal-p2:
      testbed: ubuntu2004,instance=p2.xlarge
      cuda_toolkit_version: 11.2.0-1
      expected: {driver: 470.256.02, nvcc: 11.2.67, cudart: 11.2.72, cublas: 11.3.1.68, cudnn: 8.7.0}
    # Over SSH, as a user whose sudo wants a password. Its kernel was built with gcc 12, and the default is gcc 11.
    jammy-g4dn:
      testbed: ubuntu2204,instance=g4dn.xlarge,ssh
      nvidia_driver_source: nvidia
      nvidia_driver_version: 535.104.05
      cuda_toolkit_version: 12.2.0
      cudnn_version: "8.9"
      expected: {driver: 535.104.05, nvcc: 12.2.91, cudart: 12.2.53, cublas: 12.2.1.16, cudnn: 8.9.7}
    noble-g5:
      testbed: ubuntu2404,instance=g5.xlarge
      nvidia_driver_source: nvidia
      nvidia_driver_version: "615"
      cuda_toolkit_version: 12.9.1
      expected: {driver: 615.71.09, nvcc: 12.9.86, cudart: 12.9.79, cublas: 12.9.1.4, cudnn: 9.29.0}
