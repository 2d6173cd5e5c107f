"""Holds every task of a job until all have come, and tells where each one is. The tasks may be on any hosts.

    srun -N 2 scansion run --tool 'python3 examples/tools/roll-call.py' -- ./solve
"""
import json, os, socket

def join(context):
    link = socket.socket(socket.AF_UNIX)
    link.connect(os.environ["SCANSION_TDP"])
    answers = link.makefile()
    def ask(op, **fields):
        link.sendall(json.dumps({"id": 1, "op": op, **fields}).encode() + b"\n")
        return json.loads(answers.readline()).get("value")
    ask("init", tool="roll-call", context=context)
    return ask

job, central = join("job"), join("central")
task = job("get", name="task")
central("put", name=f"place.{task['index']}", value=f"{job('get', name='host')}:{job('get', name='pid')}")
places = [central("get", name=f"place.{index}") for index in range(task["count"])]
if task["index"] == 0:
    job("event", kind="roll-call", text=" ".join(places))
job("ready")
