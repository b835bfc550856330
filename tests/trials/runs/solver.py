"""A stand-in for a solver: ``solver.py BEHAVIOUR INSTANCE [OUTPUT]``.

It notes each start in the working folder's ``starts``. While the file ``hold`` exists, every run after
the third waits, so that a test can strike at a known moment.
"""

import os
import sys
import time
from pathlib import Path

behaviour, instance, *output = sys.argv[1:]
with Path("starts").open("a", encoding="utf-8") as starts:
    starts.write(f"{os.getpid()} {os.getppid()} {instance}\n")
pids = [line.split()[0] for line in Path("starts").read_text(encoding="utf-8").splitlines()]
late = pids.index(str(os.getpid())) >= 3
while behaviour == "hang" or (late and Path("hold").exists()):
    time.sleep(0.02)
if behaviour == "crash" or Path("outage").exists():
    sys.exit("no licence")
print(ascii(instance))
for path in output:
    Path(path).write_text("answer")
sys.exit(10 if behaviour == "sat" else 0)
