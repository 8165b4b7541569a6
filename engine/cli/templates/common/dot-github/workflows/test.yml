name: Test

on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest # it needs no display and no graphics driver
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: emberframe check assets --game .
      - run: pytest
