"""The libraries' names and exports with MSVC's ABI.

Microsoft's headers are not here, so Clang compiles a sample of each kind of symbol in place of the library.
"""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
TARGET = "x86_64-pc-windows-msvc"

SAMPLE = """
extern "C" int cltally_exported_to_c() { return 0; }
extern "C" int hidden_in_c() { return 0; }
int hidden_of_cltally() { return 0; }
namespace cltally {
struct Exported {
  struct Inner { void exported_inner(); };
  Exported();
  ~Exported();
  Exported& operator=(const Exported&);
  static void exported_static();
  void exported_const() const;
};
Exported::Exported() {}
Exported::~Exported() {}
Exported& Exported::operator=(const Exported&) { return *this; }
void Exported::Inner::exported_inner() {}
void Exported::exported_static() {}
void Exported::exported_const() const {}
bool operator==(const Exported&, const Exported&) { return true; }
void exported_free(Exported::Inner) {}
namespace detail {
struct Hidden { Hidden(); void hidden_member(); };
Hidden::Hidden() {}
void Hidden::hidden_member() {}
void hidden_free(const Exported&) {}
void settle_type(const Exported&) {}
}
}
"""


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_dll_exports_the_public_symbols_alone(tmp_path):
    (tmp_path / "sample.cpp").write_text(SAMPLE)
    (tmp_path / "objects").write_text("sample.obj\n")
    script = ROOT / "cmake/list_dll_exports.cmake"
    run("clang++", f"--target={TARGET}", "-c", "sample.cpp", "-o", "sample.obj", folder=tmp_path)
    run("cmake", "-DOBJECTS=objects", "-DOUTPUT=sample.def", "-P", script, folder=tmp_path)
    run("lld-link", "/dll", "/noentry", "/nodefaultlib", "/def:sample.def", "sample.obj", folder=tmp_path)

    defined = run("llvm-nm", "--extern-only", "--just-symbol-name", "sample.obj", folder=tmp_path).split()
    public = {name for name in defined if "hidden" not in name.lower()}
    exports = run("llvm-readobj", "--coff-exports", "sample.dll", folder=tmp_path)
    assert len(public) == 10
    assert set(re.findall(r"Name: (\S+)", exports)) == public


def test_the_static_and_import_libraries_have_different_names(tmp_path):
    options = [
        "SYSTEM_NAME=Windows",
        "TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        "RC_COMPILER=llvm-rc",
        "C_COMPILER=clang",
        "CXX_COMPILER=clang++",
        f"C_COMPILER_TARGET={TARGET}",
        f"CXX_COMPILER_TARGET={TARGET}",
    ]
    parts = [f"-DCLTALLY_BUILD_{part}=OFF" for part in ("BENCH", "CLI", "MPI", "TESTS")]
    opencl = [f"-DOpenCL_INCLUDE_DIR={tmp_path}", "-DOpenCL_LIBRARY=OpenCL.lib"]
    run("cmake", ROOT, "-GNinja", *(f"-DCMAKE_{each}" for each in options), *parts, *opencl, folder=tmp_path)

    made = re.findall(
        r"^lib/(\S+\.lib): CXX_([A-Z]+)", run("ninja", "-t", "targets", "all", folder=tmp_path), re.M
    )
    assert sorted(made) == [("cltally.lib", "SHARED"), ("cltally_static.lib", "STATIC")]
