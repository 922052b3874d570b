---
all:
  hosts:
    amzn2-p2:
      testbed: amzn2,instance=p2.xlarge
      expected: {driver: 470.256.02, nvcc: 11.4.152, cudart: 11.4.148, cublas: 11.6.5.2, cudnn: 8.7.0, kernel: 5.10.228}
    amzn2-cuda10:
      testbed: amzn2,instance=p2.xlarge,kernel=4.14
      nvidia_driver_version: "410.72"
      cuda_toolkit_version: 10.0.130
      expected: {driver: "410.72", nvcc: 10.0.130, cudart: 10.0.130, cublas: 10.0.130, cudnn: 7.6.5, kernel: 4.14.355}
    amzn2023-g5:
      testbed: amzn2023,instance=g5.xlarge
      nvidia_driver_version: 580.95.05
      cuda_toolkit_version: 12.9.0
      cudnn_version: 9.10.2
      expected: {driver: 580.95.05, nvcc: 12.9.41, cudart: 12.9.37, cublas: 12.9.0.13, cudnn: 9.10.2, kernel: 6.1.158}
