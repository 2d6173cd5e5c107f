import json, os, socket, time
link = socket.socket(socket.AF_UNIX)
link.connect(os.environ["SCANSION_TDP"])
answers = link.makefile()
def ask(op, **fields):
    link.sendall(json.dumps({"id": 1, "op": op, **fields}).encode() + b"\n")
    return json.loads(answers.readline())
ask("init", tool="open-files")
pid = ask("get", name="pid")["value"]
ask("ready")
while not ask("get", name="exitCode", timeoutSeconds=0.5)["ok"]:
    count = sum(len(names + folders) for _, folders, names in os.walk(f"/proc/{pid}/fd"))
    ask("sample", values=[{"metric": "files.open", "value": count}])
