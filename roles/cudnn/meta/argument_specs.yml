---
argument_specs:
  main:
    short_description: Install the planned cuDNN, pin it, and put it on the loader's path
    description: It runs `cuda_plan` first if that has not run. Its variables are that role's.
    options: {}
