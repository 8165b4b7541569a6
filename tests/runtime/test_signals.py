import signal
import subprocess
import sys

import pytest

SCRIPT = """
import signal, sys, time
from engine.runtime.signals import exit_on_sigterm

class Unlucky:
    def __del__(self):
        signal.raise_signal(int(sys.argv[1]))

signal.signal(signal.SIGINT, signal.SIG_DFL)
exit_on_sigterm()
try:
    Unlucky()
    for _ in range(2000):
        time.sleep(0.01)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_lands_in_a_finalizer_still_ends_the_program(number):
    result = subprocess.run([sys.executable, "-c", SCRIPT, str(int(number))], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (128 + number, "")
