subroutine require(holds, what)
  logical, intent(in) :: holds
  character(*), intent(in) :: what
  if (.not. holds) error stop "failed: "//what
end subroutine
