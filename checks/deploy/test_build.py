"""The real template, built for arm64."""

from functools import cache
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from checks.deploy.built import files_in, folders_of, without_bytecode
from checks.processes import ROOT, TOOLS, run
from tickler_cli.local.template import Template

FUNCTIONS = [function.name for function in Template({}).functions()]
LAYERS = {"core": "CoreLayer", "models": "ModelsLayer"}
UNZIPPED_BYTES = 250 * 1024 * 1024
LAMBDA = {"sys_platform": "linux", "platform_machine": "aarch64", "python_full_version": "3.13.0"}
UNCHECKED_HASH = 1  # a .pyc header's flags
AARCH64 = 183  # an ELF header's e_machine


@pytest.fixture(scope="module")
def project(build):
    return build("arm64")


def layer(project, name):
    return project / ".aws-sam/build" / LAYERS[name] / "python"


@cache
def export(group):
    options = ("--quiet", "--locked", "--no-header", "--no-annotate", "--no-hashes")
    return run(TOOLS / "uv/bin/uv", "export", *options, "--only-group", group, cwd=ROOT).splitlines()


def versions_in(folder):
    return {canonicalize_name(each.name): each.version for each in metadata.distributions(path=[str(folder)])}


def test_sam_finds_the_template_valid(sam):
    assert "is a valid SAM Template" in sam("validate", "--lint", cwd=ROOT)


@pytest.mark.parametrize("commands", ["off", "on"])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_with_its_layers_is_within_the_size_limit(project, function, commands):
    template = Template({"Commands": commands})
    layers = template.resolve(template.source["Globals"]["Function"]["Layers"])
    layers += template.properties(function).get("Layers", [])
    names = {template.ref(logical): logical for logical in template.of_type("AWS::Serverless::LayerVersion")}
    folders = [project / ".aws-sam/build" / name for name in (function, *(names[each] for each in layers))]

    size = sum((folder / file).stat().st_size for folder in folders for file in files_in(folder))

    print(f"{function}: {size / 2**20:.0f} MB")
    assert 0 < size <= UNZIPPED_BYTES


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_holds_exactly_what_the_lock_file_pins(project, name):
    locked = [line for line in export(name) if name == "core" or line not in export("core")]
    assert (ROOT / "layers" / name / "requirements.txt").read_text().splitlines() == locked, "run `make requirements`"

    wanted = [each for each in map(Requirement, locked) if not each.marker or each.marker.evaluate(LAMBDA)]
    assert versions_in(layer(project, name)) == {each.name: str(each.specifier).removeprefix("==") for each in wanted}


def test_no_file_is_in_both_layers(project):
    """Lambda unpacks one layer over the other."""
    assert files_in(layer(project, "core")) & files_in(layer(project, "models")) == set()


@pytest.mark.parametrize("resource", [*LAYERS.values(), *FUNCTIONS])
def test_every_module_has_bytecode_that_python_will_use(project, resource):
    modules = list((project / ".aws-sam/build" / resource).rglob("*.py"))
    compiled = [module.parent / "__pycache__" / f"{module.stem}.cpython-313.pyc" for module in modules]
    assert {int.from_bytes(file.read_bytes()[4:8], "little") for file in compiled} == {UNCHECKED_HASH}


@pytest.mark.parametrize("name", LAYERS)
def test_every_compiled_module_is_for_arm64(project, name):
    machines = {path: int.from_bytes(path.read_bytes()[18:20], "little") for path in layer(project, name).rglob("*.so")}
    assert set(machines.values()) == {AARCH64}
    assert [path for path in machines if ".cpython-313-" not in path.name and ".abi3." not in path.name] == []


def test_the_core_layer_holds_the_zones(project):
    assert (layer(project, "core") / "tzdata/zoneinfo/Europe/Berlin").read_bytes().startswith(b"TZif")


def test_the_core_layer_holds_all_of_its_package(project):
    assert without_bytecode(files_in(layer(project, "core") / "tickler")) == files_in(project / "layers/core/tickler")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_holds_all_of_its_folder_and_no_more(project, function):
    built = without_bytecode(files_in(folders_of(function, project)[0]))
    assert built == files_in(project / "functions" / function.lower())


def test_the_api_holds_the_console(project):
    assert {".html", ".css", ".js"} <= {file.suffix for file in files_in(folders_of("Api", project)[0])}
