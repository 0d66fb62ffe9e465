! The loop of guarded_loop.cpp, in Fortran and across ranks.
! usage: guarded_loop FIRST_STEP END_STEP FILE      After step 0 it goes on from the file, which it then replaces.
program guarded_loop
  use, intrinsic :: iso_fortran_env, only: real64, int64
  use kermes
  use mpi
  implicit none
  integer, parameter :: cells = 1200
  type(kermes_surrogate) :: surrogate
  type(kermes_model) :: checkpoint
  character(200) :: words(3)
  integer :: first_step, end_step, step, cell, rank, ranks, error, i

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do i = 1, 3
    call get_command_argument(i, words(i))
  end do
  read (words(1:2), *) first_step, end_step

  if (first_step == 0) then
    call kermes_create(surrogate, 2, [kermes_tolerance(relative=1d-5, min=0d0)], comm=MPI_COMM_WORLD, &
                       features=[kermes_field("density", "kg/m^3", transform=kermes_log), kermes_field("energy")], &
                       max_bytes=2_int64**20, audit_share=0.05d0)
  else
    call kermes_load(checkpoint, words(3), comm=MPI_COMM_WORLD)
    call kermes_restore(surrogate, checkpoint, comm=MPI_COMM_WORLD)
  end if
  do step = first_step, end_step - 1
    do concurrent(cell=rank:cells - 1:ranks)
      call update(cell)
    end do
    if (mod(step, 2) == 1) call kermes_learn(surrogate)
  end do
  call kermes_checkpoint(surrogate, checkpoint)
  call kermes_save(checkpoint, words(3), comm=MPI_COMM_WORLD)
  call kermes_free(checkpoint)
  call kermes_free(surrogate)
  call MPI_Finalize(error)

contains

  pure subroutine update(cell)
    integer, intent(in) :: cell
    real(real64) :: state(2), pressure(1)
    logical :: is_hit
    state = [64 + 8*step + mod(37*cell + 101*step, 509), 64 + mod(cell*cell + 7*step, 503)]/256d0
    call kermes_predict_row(surrogate, cell, state, pressure, is_hit)
    if (is_hit) return
    pressure = sqrt(state(1))/(state(1) + state(2))
    call kermes_offer(surrogate, cell, state, pressure)
  end subroutine
end program
