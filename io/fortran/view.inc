! The body of a function that describes x(..), of rank 1 or 2, where it lies. It reads no element.
logical, intent(in), optional :: features_first, on_device
integer(c_int64_t) :: extents(2), strides(2)
integer :: i, j, row_axis

array = kermes_array(type=element_type, memory=merge(1, 0, is_set(on_device)))
extents = 1
strides = 1
select rank (x)
rank (1)
  i = lbound(x, 1)  ! which gfortran 12 does not always make 1
  extents(1) = size(x, kind=c_int64_t)
  if (extents(1) > 0) array%values = c_loc(x(i))
  if (extents(1) > 1) strides(1) = distance(c_loc(x(i)), c_loc(x(i + 1)), storage_size(x))
rank (2)
  i = lbound(x, 1)
  j = lbound(x, 2)
  extents = shape(x, kind=c_int64_t)
  if (all(extents > 0)) then
    array%values = c_loc(x(i, j))
    if (extents(1) > 1) strides(1) = distance(c_loc(x(i, j)), c_loc(x(i + 1, j)), storage_size(x))
    if (extents(2) > 1) strides(2) = distance(c_loc(x(i, j)), c_loc(x(i, j + 1)), storage_size(x))
  end if
rank default
  call fail("an array must have rank 1 or 2; remap others with a pointer")
end select

row_axis = merge(2, 1, rank(x) == 2 .and. is_set(features_first))
array%rows = extents(row_axis)
array%row_stride = strides(row_axis)
array%columns = extents(3 - row_axis)
array%column_stride = strides(3 - row_axis)
