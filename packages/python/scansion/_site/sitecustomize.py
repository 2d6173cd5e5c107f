"""Python runs this as it starts under `--tunable`. It watches for the modules of pools, then runs the user's own file."""

import os
import sys

_KNOWN_VERSIONS = (3, 9), (3, 15)
_HERE = os.path.dirname(os.path.abspath(__file__))
#: By a module that is imported, ours that makes it tunable.
_ADAPTERS = {
    "concurrent.futures.thread": "threads",
    "concurrent.futures.process": "processes",
    "multiprocessing.pool": "pools",
    "joblib.externals.loky.process_executor": "loky",
    "joblib.parallel": "joblib",
    "numpy": "blas",
}


def _adapt(module):
    # Under a name of its own, the package is loaded without its public half, which would import the pools.
    package = sys.modules.setdefault("_scansion", type(sys)("_scansion"))
    package.__path__ = [os.path.dirname(_HERE)]
    name = "_scansion._tunable." + _ADAPTERS[module.__name__]
    try:
        __import__(name)
        sys.modules[name].adapt(module)
    except Exception as error:
        sys.stderr.write("scansion: %s is left as it is: %r\n" % (module.__name__, error))


class _Loader(object):
    def __init__(self, loader):
        self._loader = loader

    def __getattr__(self, name):
        return getattr(self._loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _adapt(module)


class _Finder(object):
    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path if name in _ADAPTERS else ():
            spec = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                spec.loader = spec.loader and _Loader(spec.loader)
                return spec
        return None


def _start():
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    oldest, newest = _KNOWN_VERSIONS
    if oldest <= sys.version_info[:2] <= newest and sys.implementation.name == "cpython":
        sys.meta_path.insert(0, _Finder())
        for name in set(_ADAPTERS).intersection(sys.modules):
            _adapt(sys.modules[name])
    elif os.environ.get("SCANSION_TUNABLE") == "1":
        os.environ["SCANSION_TUNABLE"] = "told"
        sys.stderr.write("scansion: --tunable knows CPython %d.%d to %d.%d, so this Python is left as it is.\n" % (oldest + newest))
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise


_start()
