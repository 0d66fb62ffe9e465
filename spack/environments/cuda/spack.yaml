spack:
  repos:
    kermes: ../../spack_repo/kermes
  specs:
    - kermes +openmp +cuda cuda_arch=90
  concretizer:
    unify: true
  view: true
