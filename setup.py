"""Maps the top-level folders onto the packages that they are imported as."""

from setuptools import find_packages, setup

FOLDERS = {
    "tropes": "modeling",
    "tropes.hub_configs": "hub_configs",
    "tropes.eval": "eval",
    "tropes.train": "train",
    "tropes_apps": "apps",
}

setup(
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
