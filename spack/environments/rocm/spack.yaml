spack:
  repos:
    kermes: ../../spack_repo/kermes
  specs:
    - kermes +openmp +rocm amdgpu_target=gfx942
  concretizer:
    unify: true
  view: true
