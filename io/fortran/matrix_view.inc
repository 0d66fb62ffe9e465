! The body of a function that describes x(:, :). It reads no element.
logical, intent(in), optional :: features_first, on_device
integer(c_int64_t) :: extents(2), strides(2), i, j
integer :: row_axis

if (.not. associated(x)) call fail("an array to describe is not associated or allocated")
array = kermes_array(type=element_type, memory=merge(1, 0, is_set(on_device)))
extents = shape(x, kind=c_int64_t)
strides = 1
if (all(extents > 0)) then
  i = lbound(x, 1, kind=c_int64_t)
  j = lbound(x, 2, kind=c_int64_t)
  array%values = c_loc(x(i, j))
  if (extents(1) > 1) strides(1) = distance(c_loc(x(i, j)), c_loc(x(i + 1, j)), storage_size(x))
  if (extents(2) > 1) strides(2) = distance(c_loc(x(i, j)), c_loc(x(i, j + 1)), storage_size(x))
end if

row_axis = merge(2, 1, is_set(features_first))
array%rows = extents(row_axis)
array%row_stride = strides(row_axis)
array%columns = extents(3 - row_axis)
array%column_stride = strides(3 - row_axis)
