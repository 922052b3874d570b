---
all:
  hosts:
    # Windows driver 536.25 implements CUDA 12.2, and the repository goes up to 13.0.
    wsl2-rtx:
      testbed: wsl2,instance=rtx4090,host_driver=536.25
      expected: {driver: "536.25", nvcc: 12.2.140, cudart: 12.2.140, cublas: 12.2.5.6, cudnn: 9.29.0}
