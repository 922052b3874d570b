---
name: Test
"on":
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: 17 4 * * 1
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # One scenario installs its hosts with the last release.
          fetch-depth: 0
      - run: sudo .ci/run
  # The vendors' own images and repositories, with no GPU: each host is built as an image.
  live:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        scenario: [amazon, ubuntu]
    steps:
      - uses: actions/checkout@v4
      - name: Make room for three toolkits
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc /opt/hostedtoolcache
      - run: sudo scripts/test --live ${{ matrix.scenario }}
