---
argument_specs:
  main:
    short_description: Install the planned CUDA toolkit, pin it, and make it the active one
    description: It runs `cuda_plan` first if that has not run. Its variables are that role's.
    options: {}
