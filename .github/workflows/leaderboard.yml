name: Leaderboard

on:
  pull_request:
    paths: ["leaderboard/entries/**"]
  # Any change can move the board, since the extractor rescores it.
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CODEBIAS_CACHE_DIR: ${{ github.workspace }}/cache

jobs:
  verify:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # The base branch's code does the check. A pull request can still edit this file, so review its paths.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submitted
          sparse-checkout: leaderboard/entries
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ./base
      - name: Set up the sandbox, in which an agent's files are run again
        run: |
          base/.ci/install-bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Review the entries
        run: base/.ci/verify-entries base/leaderboard/entries submitted/leaderboard/entries | tee -a "$GITHUB_STEP_SUMMARY"
      - run: codebias leaderboard build --entries submitted/leaderboard/entries --output site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: site

  publish:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: publish
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: cache
          key: verdicts-${{ hashFiles('codebias_metrics/extractors/**') }}-${{ hashFiles('leaderboard/entries/**') }}
          restore-keys: verdicts-${{ hashFiles('codebias_metrics/extractors/**') }}-
      - run: pip install .
      - run: codebias leaderboard build --output site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: site
      - if: vars.LEADERBOARD_SPACE != ''
        run: codebias leaderboard publish "$SPACE" --site site
        env:
          SPACE: ${{ vars.LEADERBOARD_SPACE }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
