spack:
  repos:
    kermes: ../../spack_repo/kermes
  specs:
    - kermes +openmp +sycl ^kokkos intel_gpu_arch=intel_pvc
  concretizer:
    unify: true
  view: true
