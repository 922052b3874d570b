---
cudafit_drain: none
cudafit_drain_seconds: 3600
cudafit_drain_from: ""
cudafit_drain_node: ""
cudafit_kubectl: kubectl
cudafit_drain_options: []
cudafit_gpu_services: []
cudafit_drain_tasks: ""
cudafit_resume_tasks: ""
