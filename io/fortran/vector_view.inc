! The body of a function that describes x(:). It reads no element.
logical, intent(in), optional :: features_first, on_device
integer(c_int64_t) :: i

if (.not. associated(x)) call fail("an array to describe is not associated or allocated")
array = kermes_array(rows=size(x, kind=c_int64_t), columns=1, row_stride=1, column_stride=1, type=element_type, &
                     memory=merge(1, 0, is_set(on_device)))
if (is_set(features_first)) continue  ! a vector has one entry a row either way
if (array%rows == 0) return
i = lbound(x, 1, kind=c_int64_t)
array%values = c_loc(x(i))
if (array%rows > 1) array%row_stride = distance(c_loc(x(i)), c_loc(x(i + 1)), storage_size(x))
