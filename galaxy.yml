---
namespace: cudafit
name: stack
version: 0.1.0
description: Fit, pin and prove an NVIDIA driver, CUDA toolkit and cuDNN
readme: README.md
authors:
  - The cudafit developers
license:
  - MIT
tags: [linux, infrastructure, nvidia, cuda, gpu]
build_ignore:
  - .ansible
  - .ci
  - .github
  - .hypothesis
  - .mypy_cache
  - .pytest_cache
  - .ruff_cache
  - .tools
  - .venv
  - benchmarks
  - dist
  - molecule
  - reports
  - testbed
  - tests
