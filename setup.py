"""Maps the top-level folders onto the packages that they are imported as, and compiles the encoder's layers."""

import platform
import sys

from setuptools import Extension, find_packages, setup

FOLDERS = {
    "tropes": "modeling",
    "tropes.hub_configs": "hub_configs",
    "tropes.eval": "eval",
    "tropes.train": "train",
    "tropes_apps": "apps",
}

AVX2 = ["-mavx2", "-mfma"]
AVX512 = [*AVX2, "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mprefer-vector-width=512"]
X86 = {"avx2": AVX2, "avx_vnni": [*AVX2, "-mavxvnni"], "avx512": AVX512, "avx512_vnni": [*AVX512, "-mavx512vnni"]}
# A Mac's Python may be built for Intel too, and that half must compile although it never runs.
MAC = [part for flag in AVX2 for part in ("-Xarch_x86_64", flag)]
ARM = {"neon": MAC if sys.platform == "darwin" else ["-march=armv8.2-a+dotprod"]}
BUILDS = {"x86_64": X86, "aarch64": ARM, "arm64": ARM}.get(platform.machine(), {})
# These let sums be vectorised. Unlike -ffast-math, they change nothing for the rest of the process.
FLAGS = ["-O3", "-fno-wrapv", "-fassociative-math", "-ffinite-math-only", "-fno-signed-zeros", "-fno-trapping-math"]

setup(
    # Without a compiler, or with one too old for a build, the installation goes on without it.
    ext_modules=[
        Extension(
            f"tropes.runtime._layers_{name}",
            ["modeling/runtime/layers.c"],
            extra_compile_args=FLAGS + own,
            optional=True,
        )
        for name, own in BUILDS.items()
    ],
    packages=[*FOLDERS, *(f"{name}.{inner}" for name, folder in FOLDERS.items() for inner in find_packages(folder))],
    package_dir=FOLDERS,
    package_data={
        "tropes": ["py.typed"],
        "tropes.hub_configs": ["*/*"],
        "tropes.eval": ["results/*/*", "*.tsv", "*/*.tsv"],
        "tropes.train": ["examples/*", "examples/*/*"],
        "tropes_apps.web": ["assets/*", "assets/*/*"],
    },
    include_package_data=False,
)
