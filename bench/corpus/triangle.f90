! Each row of a triangle is longer than the one before.
program triangle
  implicit none
  integer :: step, i, j
  double precision :: total = 0
  do step = 1, 2000
    !$omp parallel do schedule(runtime) reduction(+:total)
    do i = 1, 1500
      do j = 1, i
        total = total + log(dble(i + j))
      end do
    end do
  end do
  print *, total
end program
