package parquet

//go:generate go run -C asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg parquet

import (
	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// maxKernelWidth is the widest value that lies within four bytes, at whatever bit of a byte it begins.
const maxKernelWidth = 32 - 7

// unpackPlans has, for each width, the four bytes that hold each of eight values,
// and then their shifts. The last four values are loaded from the byte that the fifth begins in.
var unpackPlans = func() (plans [maxKernelWidth + 1][16]uint32) {
	for width := range plans {
		for i := range 8 {
			bit := i * width
			if i >= 4 {
				bit -= 8 * (width / 2)
			}
			plans[width][i] = uint32(bit/8)*0x01010101 + 0x03020100 // four consecutive bytes
			plans[width][8+i] = uint32(bit % 8)
		}
	}
	return plans
}()

// unpackGroups unpacks some of the first values of src, and returns how many and the greatest.
func unpackGroups(dst []int32, src []byte, width int) (n int, greatest uint32) {
	if !hasAVX2 || width > maxKernelWidth {
		return unpackGroupsPortable(dst, src, width)
	}
	const loadSize = 16 // of the kernel, which must not pass the end of src
	groups := len(dst) / 8
	if groups*width+loadSize > len(src) {
		groups = (len(src) - loadSize) / width
	}
	if groups <= 0 {
		return 0, 0
	}
	return groups * 8, unpackAVX2(&dst[0], &src[0], groups, width, &unpackPlans[width])
}
