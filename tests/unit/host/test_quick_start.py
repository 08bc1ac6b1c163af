import ast
import subprocess
import sys
import zipfile

from tests.sim.rootfs import REPOSITORY


def test_each_file_of_a_packed_module_is_unpacked_and_compiled_once(tmp_path):
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as packed:
        packed.write(REPOSITORY / "plugins/module_utils/base/quick_start.py", "quick_start.py")
        packed.writestr("first.py", "import second")
        packed.writestr("second.py", "")
    code = (
        "import sys; sys.path.insert(0, 'packed.zip'); import quick_start\n"
        "sys.addaudithook(lambda event, details: event == 'compile' and print(details[1]))\n"
        "sys.addaudithook(lambda event, details: event == 'open' and print(details[0]))\n"
        "import first"
    )
    compiled = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert compiled.stdout.split() == ["packed.zip", "packed.zip/first.py", "packed.zip", "packed.zip/second.py"]


def test_the_facts_module_imports_it_before_all_else_of_ours():
    tree = ast.parse((REPOSITORY / "plugins/modules/hca_facts.py").read_text())
    first = next(node for node in tree.body if isinstance(node, ast.ImportFrom) and node.level)
    assert [name.name for name in first.names] == ["quick_start"]
