"""Maps the top-level folders onto the packages that they are imported as."""

from setuptools import setup

FOLDERS = {
    "tropes": "modeling",
    "tropes.hub_configs": "hub_configs",
    "tropes.eval": "eval",
    "tropes.train": "train",
    "tropes_apps": "apps",
}

setup(
    packages=list(FOLDERS),
    package_dir=FOLDERS,
    package_data={
        "tropes": ["py.typed"],
        "tropes.hub_configs": ["*/*"],
        "tropes.eval": ["results/*/*"],
        "tropes.train": ["examples/*"],
        "tropes_apps": ["assets/*"],
    },
    include_package_data=False,
)
