! What a surrogate and a sample buffer share: both are offered rows with an id. Programs use the module kermes.
module kermes_offers
  use kermes_handles
  implicit none

  type :: row_taker
    type(handle) :: it
    integer :: features = 0, outputs = 0
  end type

contains

  ! These calls lie in loops, where a mistake in the sizes is the program's, so it stops.
  pure subroutine require_sizes(taker, what, features, outputs)
    type(row_taker), intent(in) :: taker
    character(*), intent(in) :: what
    integer, intent(in) :: features, outputs
    if (.not. is_live(taker%it)) call fail_as_gone(taker%it, what)
    if (features /= taker%features .or. outputs /= taker%outputs) &
      call fail("row needs one entry for each feature of the "//what//", and values one for each output")
  end subroutine
end module
