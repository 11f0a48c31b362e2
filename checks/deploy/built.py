"""What `sam build` left in a project."""

import yaml


def folders_of(function, project):
    """A function's code and then its layers, as the built template has them."""
    build = project / ".aws-sam/build"
    template = yaml.safe_load((build / "template.yaml").read_text())
    own = template["Resources"][function]["Properties"]
    layers = template["Globals"]["Function"]["Layers"] + own.get("Layers", [])
    folders = [template["Resources"][layer["Ref"]]["Properties"]["ContentUri"] for layer in layers]
    return [build / own["CodeUri"], *(build / folder / "python" for folder in folders)]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def without_bytecode(files):
    return {file for file in files if file.suffix != ".pyc"}
