name: Test and build the site

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/mne_data
          key: course-data-${{ hashFiles('helpers/course/downloads.py', 'helpers/course/text.py', 'helpers/data/checksums/*') }}
      - run: make data
      - run: make test
        env:
          CHROMIUM: google-chrome
          FEW_LABELS_STRICT: "1" # a test that cannot run fails, and is not skipped
      - run: make site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: build/site
