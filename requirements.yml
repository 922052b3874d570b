---
# site.yml itself needs none of these. They serve the example inventories and the tests.
collections:
  - name: amazon.aws
  - name: community.general
  - name: containers.podman
