// Command asm generates the Parquet reader's AVX2 kernels. It is a module of its own, so that vonk
// does not depend on avo.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	unpack()
	snappy("snappyAVX2", false)
	snappy("snappyPairsAVX2", true)
	b.Generate()
}

func param(name string) reg.Register { return b.Load(b.Param(name), b.GP64()) }

func at(base reg.Register, displacement int) o.Mem { return o.Mem{Base: base, Disp: displacement} }

// unpack shuffles the four bytes that hold each of eight values into a lane, and shifts and masks them.
func unpack() {
	b.TEXT("unpackAVX2", b.NOSPLIT, "func(dst *int32, src *byte, groups, width int, plan *[16]uint32) uint32")
	b.Pragma("noescape")
	dst, src, groups, width, plan := param("dst"), param("src"), param("groups"), param("width"), param("plan")
	shuffle, shifts, mask, greatest, values := b.YMM(), b.YMM(), b.YMM(), b.YMM(), b.YMM()
	half, word := b.GP64(), b.GP64()
	b.VMOVDQU(at(plan, 0), shuffle)
	b.VMOVDQU(at(plan, 32), shifts)
	b.MOVQ(o.I32(-1), word)
	b.BZHIQ(width, word, word)
	b.VMOVQ(word, mask.AsX())
	b.VPBROADCASTD(mask.AsX(), mask)
	b.VPXOR(greatest, greatest, greatest)
	b.MOVQ(width, half)
	b.SHRQ(o.U8(1), half)

	b.Label("group")
	b.VMOVDQU(at(src, 0), values.AsX())
	b.VINSERTI128(o.U8(1), at(src, 0).Idx(half, 1), values, values)
	b.VPSHUFB(shuffle, values, values)
	b.VPSRLVD(shifts, values, values)
	b.VPAND(mask, values, values)
	b.VPMAXUD(values, greatest, greatest)
	b.VMOVDQU(values, at(dst, 0))
	b.ADDQ(width, src)
	b.ADDQ(o.U8(32), dst)
	b.DECQ(groups)
	b.JNZ(o.LabelRef("group"))

	b.VEXTRACTI128(o.U8(1), greatest, values.AsX())
	for _, order := range []o.U8{0b01001110, 0b10110001} {
		b.VPMAXUD(values.AsX(), greatest.AsX(), greatest.AsX())
		b.VPSHUFD(order, greatest.AsX(), values.AsX())
	}
	b.VPMAXUD(values.AsX(), greatest.AsX(), greatest.AsX())
	b.VMOVD(greatest.AsX(), word.As32())
	b.VZEROUPPER()
	b.Store(word.As32(), b.ReturnIndex(0))
	b.RET()
}

// snappy treats a literal and a copy the same way, as a move of 32 or 64 bytes from a source that is chosen
// without a branch. It returns at the first element that needs more, or that starts past a limit.
// With pairs it tries pair first, and also returns how often that failed.
func snappy(name string, pairs bool) {
	b.TEXT(name, b.NOSPLIT, "func(dst, src *byte, written, read, dstLimit, srcLimit int, tags *[256][4]uint16) (int, int, int)")
	b.Pragma("noescape")
	dst, out, in := param("dst"), param("written"), param("read")
	outLimit, inLimit, tags := param("dstLimit"), param("srcLimit"), param("tags")
	tag, size, offset, from, skip, next := b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64()
	block := b.YMM()
	b.Load(b.Param("src"), next)
	b.ADDQ(next, in)
	b.ADDQ(next, inLimit)
	b.ADDQ(dst, out)
	b.ADDQ(dst, outLimit)
	misses := b.GP64()
	again := o.LabelRef("element")
	b.XORL(misses.As32(), misses.As32())
	if pairs {
		again = "pair"
		pair(dst, out, in, outLimit, inLimit, tags)
		b.INCQ(misses)
	}
	b.MOVBLZX(at(in, 0), tag.As32())

	b.Label("element")
	b.MOVWLZX(at(tags, 0).Idx(tag, 8), size.As32())
	b.MOVWLZX(at(tags, 2).Idx(tag, 8), offset.As32())
	b.MOVWLZX(at(tags, 4).Idx(tag, 8), next.As32())
	b.ANDL(at(in, 1), offset.As32())
	b.ADDL(next.As32(), offset.As32())
	b.CMPQ(offset, size)
	b.JB(o.LabelRef("done"))
	b.MOVQ(out, from)
	b.SUBQ(offset, from)
	b.CMPQ(from, dst)
	b.JL(o.LabelRef("done"))

	// Loading the next tag from both places that it may be in takes the choice off the longest path.
	b.MOVL(tag.As32(), skip.As32())
	b.SHRL(o.U8(2), skip.As32())
	b.ANDL(o.U8(3), tag.As32())
	b.LEAQ(at(in, 1), next)
	b.CMOVQEQ(next, from)
	b.MOVBLZX(at(in, 2).Idx(skip, 1), offset.As32())
	b.LEAQ(at(in, 2).Idx(skip, 1), skip)
	b.LEAQ(at(next, 0).Idx(tag, 1), in)
	b.MOVBLZX(at(next, 0).Idx(tag, 1), tag.As32())
	b.CMOVQEQ(skip, in)
	b.CMOVQEQ(offset, tag)

	b.VMOVDQU(at(from, 0), block)
	b.VMOVDQU(block, at(out, 0))
	b.CMPQ(size, o.U8(32))
	b.JA(o.LabelRef("long"))
	b.Label("moved")
	b.ADDQ(size, out)
	b.CMPQ(out, outLimit)
	b.JAE(o.LabelRef("done"))
	b.CMPQ(in, inLimit)
	b.JB(again)

	b.Label("done")
	b.VZEROUPPER()
	b.Load(b.Param("src"), next)
	b.SUBQ(dst, out)
	b.SUBQ(next, in)
	b.Store(out, b.ReturnIndex(0))
	b.Store(in, b.ReturnIndex(1))
	b.Store(misses, b.ReturnIndex(2))
	b.RET()

	b.Label("long")
	b.VMOVDQU(at(from, 32), block)
	b.VMOVDQU(block, at(out, 32))
	b.JMP(o.LabelRef("moved"))
}

// pair decodes, in one step, a literal of up to four bytes and a copy that fills at most the rest of
// a word. Small integers compress into little else. It falls through at any other element.
func pair(dst, out, in, outLimit, inLimit, tags reg.Register) {
	word, shift, rest, tag, size, offset := b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64()
	other := o.LabelRef("other")
	b.Label("pair")
	b.MOVQ(at(in, 0), word)
	b.TESTB(o.U8(0xf3), word.As8())
	b.JNZ(other)
	b.LEAL(at(word, 0).Idx(word, 1), shift.As32()) // its low byte is the literal's bits less 8
	b.MOVQ(word, rest)
	b.SHRQ(o.U8(16), rest)
	b.SHRXQ(shift, rest, rest)
	b.MOVBLZX(rest.As8(), tag.As32())
	b.SHRL(o.U8(8), rest.As32())
	b.MOVWLZX(at(tags, 2).Idx(tag, 8), offset.As32())
	b.ANDL(offset.As32(), rest.As32())
	b.MOVWLZX(at(tags, 4).Idx(tag, 8), offset.As32())
	b.ADDL(rest.As32(), offset.As32())
	b.CMPL(offset.As32(), o.U8(8)) // This also rejects a second literal, if the size does not.
	b.JB(other)
	b.MOVBLZX(word.As8(), rest.As32())
	b.SHRL(o.U8(2), rest.As32()) // the literal's bytes less 1
	b.MOVWLZX(at(tags, 0).Idx(tag, 8), size.As32())
	b.ADDL(rest.As32(), size.As32())
	b.CMPL(size.As32(), o.U8(8))
	b.JAE(other)
	b.NEGQ(offset)
	b.ADDQ(out, offset)
	b.CMPQ(offset, dst)
	b.JL(other)

	// The word that ends with what is copied gets the literal in place of its first bytes.
	b.MOVQ(at(offset, 0), offset)
	b.SHRQ(o.U8(8), word)
	b.XORQ(offset, word)
	b.ADDL(o.U8(8), shift.As32())
	b.BZHIQ(shift, word, word)
	b.XORQ(offset, word)
	b.MOVQ(word, at(out, 0))
	b.LEAQ(at(out, 1).Idx(size, 1), out)
	b.LEAQ(at(in, 3).Idx(rest, 1), in)
	b.ANDL(o.U8(3), tag.As32())
	b.ADDQ(tag, in)
	b.CMPQ(out, outLimit)
	b.JAE(o.LabelRef("done"))
	b.CMPQ(in, inLimit)
	b.JB(o.LabelRef("pair"))
	b.JMP(o.LabelRef("done"))
	b.Label("other")
}
