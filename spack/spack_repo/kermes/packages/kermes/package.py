from pathlib import Path

from spack.package import conflicts, depends_on, extends, requires, variant, version, which, working_dir
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

CHECKOUT = Path(__file__).resolve().parents[5]


class Kermes(CMakePackage, CudaPackage, ROCmPackage):
    """Gradient-boosted trees on Kokkos, for training and prediction inside simulations."""

    # The checkout that holds this recipe; packages:kermes:package_attributes:git names another URL.
    git = CHECKOUT.as_uri()

    version("main", branch="main")

    variant("openmp", default=True, description="Run on the host with OpenMP")
    variant("sycl", default=False, description="Run on a device with SYCL")
    variant("kokkos_kernels", default=True, description="Use Kokkos Kernels")
    variant("mpi", default=True, description="Train across ranks with MPI")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("netcdf", default=True, description="Let the command read NetCDF data")
    variant("python", default=False, description="Build the Python package")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("cli11@2:", type="build")
    depends_on("nlohmann-json@3.10:", type="build")
    depends_on("hdf5@1.10.7:")
    depends_on("hdf5~mpi", when="~mpi")
    depends_on("netcdf-c", when="+netcdf")
    depends_on("mpi", when="+mpi")
    depends_on("kokkos@3.4:")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos+pic", when="+shared")
    depends_on("kokkos-kernels", when="+kokkos_kernels")

    extends("python@3.10:", when="+python")
    depends_on("kokkos+pic", when="+python")
    depends_on("py-nanobind@2.7:", type="build", when="+python")
    for package in ("py-narwhals@2:", "py-numpy@1.24:", "py-scikit-learn@1.6:", "py-scipy", "py-tqdm@4.58:"):
        depends_on(package, type="run", when="+python")

    depends_on("kokkos@4.1:+cuda", when="+cuda")
    # Kokkos 5 always has lambdas, and no such variant.
    requires("^kokkos+cuda_lambda", when="+cuda ^kokkos@:4")
    depends_on("kokkos+wrapper", when="+cuda %cxx=gcc")
    depends_on("kokkos-kernels+cuda", when="+cuda+kokkos_kernels")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, such as cuda_arch=90")

    depends_on("kokkos@4.1:+rocm", when="+rocm")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    depends_on("kokkos@4.5:+sycl %cxx=intel-oneapi-compilers", when="+sycl")
    requires("%cxx=intel-oneapi-compilers", when="+sycl", msg="SYCL needs Intel's oneAPI compiler")
    for first, second in (("cuda", "rocm"), ("cuda", "sycl"), ("rocm", "sycl")):
        conflicts(f"+{first}+{second}", msg="Kokkos has one device backend")

    def compiler_args(self) -> list[str]:
        if self.spec.satisfies("^kokkos+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        if self.spec.satisfies("^kokkos+rocm") and not self.spec.satisfies("%cxx=llvm-amdgpu"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> list[str]:
        return [
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("KERMES_FORTRAN", "fortran"),
            self.define_from_variant("KERMES_KOKKOS_KERNELS", "kokkos_kernels"),
            self.define_from_variant("KERMES_MPI", "mpi"),
            self.define_from_variant("KERMES_NETCDF", "netcdf"),
            self.define_from_variant("KERMES_PYTHON", "python"),
            self.define("HDF5_PREFER_PARALLEL", self.spec.satisfies("^hdf5+mpi")),
            self.define("KERMES_EXAMPLES", False),
            self.define("KERMES_TESTS", False),
            *self.compiler_args(),
        ]

    def test_command(self) -> None:
        """train a model with the installed command, and predict with it"""
        kermes = which(self.prefix.bin.kermes, required=True)
        with working_dir("command", create=True):
            Path("step.csv").write_text("x,y\n0,0\n0,0\n1,8\n1,8\n")
            kermes("train", "step.csv", "step.h5", "--label", "y", "eta=1", "lambda=0")
            assert kermes("predict", "step.h5", "step.csv", output=str).split() == ["0", "0", "8", "8"]
