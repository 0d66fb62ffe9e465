spack:
  repos:
    kermes: ../../spack_repo/kermes
  specs:
    - kermes +openmp ~cuda
  concretizer:
    unify: true
  view: true
